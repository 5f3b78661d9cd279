#pragma once

#include "app/application/numbered_name.hpp"
#include "app/cli/run.hpp"
#include "app/lab/json.hpp"
#include "sim/simulation/simulation.hpp"

namespace motes::cli {

// What --save asks for, if anything: one file at the end, or with --every a series and its index for ParaView.
class SaveOutput {
 public:
  // Refuses at once what could not be written, and remarks on what would not be kept.
  SaveOutput(const RunOptions& options, const SimulationConfig& config);

  // For the start, and after every step.
  void at_step(std::int64_t step, const Simulation& simulation);
  void finish(std::int64_t steps, const Simulation& simulation);

 private:
  void add_to_series(std::int64_t step, const Simulation& simulation);

  const RunOptions* options_;
  std::optional<NumberedName> series_;
  std::string index_name_;
  Json index_{{"file-series-version", "1.0"}, {"files", Json::array()}};
};

}  // namespace motes::cli
