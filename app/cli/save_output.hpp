#pragma once

#include <optional>

#include "app/cli/run.hpp"
#include "app/cli/series.hpp"

namespace motes::cli {

// What --save asks for, if anything: one file at the end, or with --every a series.
class SaveOutput {
 public:
  // Refuses at once what could not be written, and remarks on what would not be kept.
  SaveOutput(const RunOptions& options, const OpenedFile& input, const SimulationConfig& config);

  // Call for the initial state, and after every step. `steps` counts those of this run.
  void at_step(std::int64_t steps, Simulation& simulation);
  void finish(std::int64_t steps, Simulation& simulation);

  // Call if the run fails, to bring the series' index up to date.
  void abandon() noexcept;

 private:
  const RunOptions* options_;
  std::optional<Series> series_;
  bool replaces_input_ = false;
};

}  // namespace motes::cli
