#include "sim/simulation/energy_monitor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/models/gravity/params.hpp"
#include "sim/simulation/potential_energy.hpp"

namespace motes {
namespace {

const char* remedy_for_drift(const SimulationConfig& config) {
  const bool adaptive =
      config.parameters.choice<gravity::Integrator>("integrator") == gravity::Integrator::adaptive;
  if (!adaptive) return "a smaller dt, more softening or integrator=adaptive";
  return config.parameters.has("theta") ? "a smaller theta, more softening or the precision f64"
                                        : "more softening or the precision f64";
}

}  // namespace

std::optional<EnergyMonitor::Energy> EnergyMonitor::measure(Simulation& simulation) {
  const double begin_ms = now_ms();
  const std::optional<std::vector<Body>> sources = read_few_sources(simulation);
  const std::optional<double> potential = self_gravity_energy(simulation, sources);
  if (!potential) return std::nullopt;
  Totals totals;
  if (sources) {
    totals.add(*sources);
  } else {
    totals = simulation.totals();
  }
  const double bulk = 0.5 * dot(totals.momentum(), totals.mean_velocity());
  Energy energy{totals.kinetic_energy() - bulk, *potential, bulk, simulation.time()};
  if (sources) {
    // Summed again, since the subtraction above loses digits in a fast frame.
    Totals relative;
    for (const Body& body : *sources) relative.add({{}, body.velocity - totals.mean_velocity(), body.mass});
    energy.kinetic = relative.kinetic_energy();
  }
  measured_at_ms_ = now_ms();
  cost_ms_ = measured_at_ms_ - begin_ms;
  return energy;
}

bool EnergyMonitor::start(Simulation& simulation) {
  initial_ = latest_ = std::nullopt;
  if (simulation.config().model().family != gravity::family) return true;
  disturbances_ = simulation.disturbances();
  initial_ = latest_ = measure(simulation);
  return initial_.has_value();
}

std::optional<Warning> EnergyMonitor::check(Simulation& simulation) {
  if (!has_baseline_for(simulation)) {
    start(simulation);
    return std::nullopt;
  }
  if (simulation.time() != latest_->time) {
    const std::optional<Energy> measured = measure(simulation);
    if (!measured) return std::nullopt;
    latest_ = measured;
  }
  const double before = initial_->kinetic + initial_->potential;
  const double after = latest_->kinetic + latest_->potential;
  // A total near zero, as in a parabolic encounter, is no scale for its own error. The size of its terms is.
  const double terms = std::min(initial_->kinetic - initial_->potential, latest_->kinetic - latest_->potential);
  const double scale = std::max(std::abs(before), 0.05 * terms);
  // Without any interaction, the energy about the centre of mass is only rounding.
  if (initial_->potential == 0 || !std::isfinite(before) || std::abs(after - before) <= 0.01 * scale)
    return std::nullopt;
  return Warning{"energy", fmt::format("the total energy should be conserved, but went from {:.4g} to {:.4g} "
                                       "between times {:g} and {:g}, so the result is unreliable. Try {}",
                                       before, after, initial_->time, latest_->time,
                                       remedy_for_drift(simulation.config()))};
}

bool EnergyMonitor::due(const Simulation& simulation, double interval_ms) const {
  if (!simulation.ready() || simulation.config().model().family != gravity::family) return false;
  if (!has_baseline_for(simulation)) return now_ms() - measured_at_ms_ >= 50 * cost_ms_;
  return simulation.time() != latest_->time &&
         now_ms() - measured_at_ms_ >= std::max(interval_ms, 50 * cost_ms_);
}

}  // namespace motes
