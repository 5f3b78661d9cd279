#pragma once

#include <string>
#include <vector>

#include "app/classroom/exercises/exercise.hpp"

namespace motes::exercises {

// A reference solution: files/ladders/EXERCISE-NUMBER-NAME.cu or .cpp. Its second line is its summary.
struct Rung {
  std::string name;
  std::string summary;
  Submission solution;
};

// From the naive solution to the tuned one.
std::vector<Rung> ladder_of(const Exercise& exercise, Language language);

// Throws InputError, listing the valid names.
Rung find_rung(const Exercise& exercise, Language language, std::string_view name);

}  // namespace motes::exercises
