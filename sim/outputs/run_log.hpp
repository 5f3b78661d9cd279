#pragma once

#include <optional>

#include "sim/io/file.hpp"
#include "sim/outputs/output_names.hpp"
#include "sim/simulation/simulation.hpp"

namespace motes {

struct LogCost {
  std::int64_t rows = 0;
  double ms = 0;
};

// A CSV row of conserved quantities and gauges every few steps. Each row is in the file at once, so a run can
// be followed, and one that fails leaves its rows.
class RunLog {
 public:
  // Writes nothing. Without `every`, rows are left out as needed to limit their cost.
  RunLog(const std::string& path, std::optional<std::int64_t> every, const SimulationConfig& config);

  // Continues an existing log that leads up to the simulation's state, with its step numbers. Otherwise the log
  // starts with `first_step`. `time_offset` is added to the simulation's time.
  void begin(Simulation& simulation, std::int64_t first_step, double time_offset, const OutputNames& names,
             const Remark& remark);

  // Call after every step, with the number that this run has taken. Returns whether a row is due.
  bool count_step(std::int64_t steps, double step_ms);

  // From `steps` to the next row that may be due.
  [[nodiscard]] std::int64_t steps_to_row(std::int64_t steps) const {
    return every_ - (first_step_ + steps) % every_;
  }

  // Does nothing if that step has a row already.
  void add_row(std::int64_t steps, Simulation& simulation);

  void finish() { file_.commit(); }

  [[nodiscard]] const LogCost& cost() const { return cost_; }

 private:
  std::filesystem::path path_;
  AtomicFile file_;
  std::string header_;
  std::int64_t every_;
  bool limits_cost_;
  std::int64_t first_step_ = 0;
  double time_offset_ = 0;
  std::optional<std::int64_t> last_row_;  // in this run's steps
  std::optional<double> last_step_ms_;
  double steps_ms_ = 0;
  LogCost cost_;
};

}  // namespace motes
