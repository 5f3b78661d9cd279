#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/lab/sweep_result.hpp"

namespace motes {

// Something that a sweep's points show. It never draws on another machine's.
struct Finding {
  std::string kind;     // docs/sweeps.md lists them
  std::string subject;  // a case's label, or empty
  std::string text;
  std::optional<double> value = {};
  std::optional<std::pair<double, double>> range = {};
};

// Grouped by heading, the most wanted first.
std::vector<Finding> find_all(const SweepResult& result);

std::string_view heading_of(const Finding& finding);

// The case that a GPU case is compared with: cpu if it was measured, or else cpu-scalar.
std::optional<Case> baseline_for(const SweepResult& result, const Case& challenger);

// How the sweep was measured, and what might be wrong with it.
void add_cautions(const SweepResult& result, std::vector<Finding>& findings);

}  // namespace motes
