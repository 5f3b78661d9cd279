#pragma once

#include <string>

#include "app/cli/results.hpp"
#include "app/runner/race.hpp"

// What `render --race` prints. `results` supplies the machine, the configuration and the warnings.
namespace motes::cli {

std::string race_text(const Race& race, const Results& results, const Capabilities& capabilities);
std::string race_json(const Race& race, const Results& results, const Capabilities& capabilities);

}  // namespace motes::cli
