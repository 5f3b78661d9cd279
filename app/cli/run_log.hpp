#pragma once

#include <optional>

#include "app/cli/results.hpp"
#include "app/cli/run.hpp"
#include "sim/io/file.hpp"
#include "sim/scenes/open.hpp"
#include "sim/simulation/simulation.hpp"

namespace motes::cli {

// What --log asks for, if anything: a CSV row of conserved quantities and gauges every few steps. Each row
// is in the file at once, so a run can be followed, and one that fails leaves its rows.
class RunLog {
 public:
  // Refuses at once what could not be written.
  RunLog(const RunOptions& options, const OpenedFile& input, const SimulationConfig& config);

  // Call for the initial state, and after every step. The last state gets a row whatever its number.
  void at_step(std::int64_t step, Simulation& simulation, std::optional<double> step_ms, bool last);

  void finish();

  [[nodiscard]] const LogCost& cost() const { return cost_; }

 private:
  std::optional<AtomicFile> file_;
  std::int64_t every_;
  bool limits_cost_;
  double steps_ms_ = 0;
  LogCost cost_;
};

}  // namespace motes::cli
