#pragma once

#include <exception>
#include <optional>

#include "sim/outputs/run_log.hpp"
#include "sim/outputs/series.hpp"

namespace motes {

// The members are the options of `motes run`.
struct OutputRequest {
  std::optional<std::string> save = {};
  std::optional<std::int64_t> every = {};
  std::vector<ParticleField> fields = {};
  std::optional<std::string> log = {};
  std::optional<std::int64_t> log_every = {};
};

// All that a run writes, planned before its first step so that no output replaces an input, another output or
// part of another run. The command line, the window and the library all save through it.
class OutputPlan {
 public:
  // Writes nothing. Throws InputError for whatever is known not to work, and remarks on what will not be kept.
  OutputPlan(OutputRequest request, const OpenedFile& input, const SimulationConfig& config, Remark remark);

  // For further outputs that the caller writes itself.
  OutputNames& names() { return names_; }

  // For a run. `steps` counts those that it has taken. If the log fails, a run that saves its state goes on
  // without it, and `finish` throws that error after saving.
  void begin(Simulation& simulation);
  void after_step(std::int64_t steps, Simulation& simulation, double step_ms);
  void finish(std::int64_t steps, Simulation& simulation);

  // How many steps may follow `steps` before `after_step` needs the state again.
  [[nodiscard]] std::int64_t steps_to_output(std::int64_t steps) const;

  // In place of `finish`, if the run fails: saves the state of the last whole step, where it still can.
  void abandon(std::int64_t steps, Simulation& simulation) noexcept;

  // For a single save that `write` does. It first keeps a backup, if the file is an input.
  void save(const std::function<void(const std::filesystem::path&)>& write);

  [[nodiscard]] LogCost log_cost() const { return log_ ? log_->cost() : LogCost(); }

 private:
  void plan_save(const std::string& name, const OpenedFile& input, const SimulationConfig& config);
  void save_state(std::int64_t steps, Simulation& simulation);
  void use_log(const std::function<void(RunLog&)>& use);

  OutputRequest request_;
  Remark remark_;
  OutputNames names_;
  std::optional<Series> series_;
  std::optional<RunLog> log_;
  std::exception_ptr log_error_;
  bool replaces_input_ = false;
  double space_for_save_ = 0;  // in bytes, that the log must leave free
};

}  // namespace motes
