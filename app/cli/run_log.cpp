#include "app/cli/run_log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/option_values.hpp"
#include "app/cli/resolve.hpp"
#include "app/lab/sweep_file.hpp"
#include "sim/base/text.hpp"
#include "sim/core/gauges.hpp"
#include "sim/models/gravity/params.hpp"
#include "sim/simulation/potential_energy.hpp"

namespace motes::cli {
namespace {

// A row costs a step or several, and gravity's the most.
std::int64_t default_log_interval(const SimulationConfig& config) {
  return round_up(config.model().family == gravity::family ? 20 : 10, config.steps_per_frame());
}

}  // namespace

RunLog::RunLog(const RunOptions& options, const OpenedFile& input, const SimulationConfig& config)
    : every_(options.log_every.value_or(default_log_interval(config))), limits_cost_(!options.log_every) {
  if (options.log_every && !options.log) throw InputError("--log-every needs --log, such as --log run.csv");
  if (!options.log) return;
  require_not_read(*options.log, input);
  require_distinct({options.log, options.save, options.trace});
  std::string header = "step,time,kinetic_energy,potential_energy,total_energy,px,py,pz,lx,ly,lz,step_ms";
  const std::vector<std::string> standard = split_list(header);
  for (const GaugeChannel& channel : gauge_channels(*config.scene)) {
    if (std::ranges::count(standard, channel.name) > 0)
      throw InputError(
          fmt::format("the gauge {} has the name of one of the log's own columns", quote(channel.name)));
    header += "," + text_cell(channel.name, true);
  }
  file_.emplace(*options.log).write(header + "\n");
}

void RunLog::at_step(std::int64_t step, Simulation& simulation, std::optional<double> step_ms, bool last) {
  // The allowance gives a short run all its rows, on any machine.
  constexpr double max_share = 0.05;
  constexpr double allowance_ms = 250;
  steps_ms_ += step_ms.value_or(0);
  const bool affordable = !limits_cost_ || cost_.ms <= allowance_ms + max_share * steps_ms_;
  if (!file_ || !(last || (step % every_ == 0 && affordable))) return;
  const double begin_ms = now_ms();
  const Totals totals = simulation.totals();
  if (!totals.finite()) throw NotFinite();
  const double potential = potential_energy_of(simulation).value();
  const Vec3d p = totals.momentum();
  const Vec3d l = totals.angular_momentum();
  std::string row =
      fmt::format("{},{},{},{},{},{},{},{},{},{},{},", step, simulation.time(), totals.kinetic_energy(),
                  potential, totals.kinetic_energy() + potential, p.x, p.y, p.z, l.x, l.y, l.z);
  if (step_ms) row += fmt::format("{:.5g}", *step_ms);
  for (const double reading : simulation.read_gauges()) row += fmt::format(",{:.7g}", reading);
  file_->write(row + "\n");
  file_->publish();
  simulation.timeline().take();
  ++cost_.rows;
  cost_.ms += now_ms() - begin_ms;
}

void RunLog::finish() {
  if (file_) file_->commit();
}

}  // namespace motes::cli
