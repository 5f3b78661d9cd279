#include "sim/simulation/accuracy.hpp"

#include <algorithm>

#include "sim/base/statistics.hpp"
#include "sim/cpu/parallel.hpp"
#include "sim/models/gravity/reference.hpp"
#include "sim/models/tree/params.hpp"
#include "sim/simulation/diagnostics.hpp"

namespace motes {
namespace {

bool same_energy_at_start(const SimulationConfig& a, const SimulationConfig& b) {
  return a.scene->original() == b.scene->original() && a.count == b.count && a.seed == b.seed &&
         a.precision == b.precision && a.parameters["G"] == b.parameters["G"] &&
         a.parameters["softening"] == b.parameters["softening"];
}

}  // namespace

bool supports_accuracy_check(const Model& model) {
  return model.family == gravity::family;
}

std::optional<ForceError> force_error(Simulation& simulation) {
  const SimulationConfig& config = simulation.config();
  const std::vector<Vec3d> computed = simulation.accelerations();
  if (computed.empty()) return std::nullopt;
  const std::vector<Body> bodies = simulation.bodies();
  // The 99th percentile benefits from a larger sample, if there are enough threads to afford one.
  const std::int64_t affordable = std::int64_t{300'000'000} * config.execution.threads / config.count;
  const std::int64_t sample = std::min(std::clamp<std::int64_t>(affordable, 1024, 8192), config.count);
  std::vector<double> errors(static_cast<std::size_t>(sample));
  const bool completed = cpu::for_pieces(config.execution.threads, sample, [&](std::int64_t k) {
    // Stratified sampling: a fixed stride could pick only one component of a galaxy.
    const std::int64_t first = config.count * k / sample;
    const std::int64_t end = config.count * (k + 1) / sample;
    const auto stratum = static_cast<double>(end - first);
    const auto i = static_cast<std::size_t>(
        first + static_cast<std::int64_t>(stratum * Random(0, k, 0).uniform<double>()));
    const Vec3d exact =
        gravity::reference_acceleration(bodies, i, config.parameters["G"], config.parameters["softening"]);
    const double difference = length(computed[i] - exact);
    errors[static_cast<std::size_t>(k)] = length(exact) > 0 ? difference / length(exact) : difference;
    simulation.control().report(k, sample);
    return !simulation.control().cancelled();
  });
  if (!completed) return std::nullopt;
  std::ranges::replace_if(errors, [](double error) { return std::isnan(error); }, HUGE_VAL);
  std::ranges::sort(errors);
  return ForceError{quantile(errors, 0.5), quantile(errors, 0.99), errors.back(), sample};
}

std::optional<double> total_energy(const Simulation& simulation, JobControl& control) {
  constexpr std::int64_t max_direct_count = 10'000;
  const SimulationConfig& config = simulation.config();
  const std::vector<Body> bodies = simulation.bodies();
  const double strength = config.parameters["G"];
  const double softening = config.parameters["softening"];
  const std::optional<double> potential =
      config.count <= max_direct_count
          ? direct_potential_energy(config, bodies, control)
          : tree::potential_energy(bodies, strength, softening, config.execution.threads, control);
  if (!potential) return std::nullopt;
  Totals totals;
  totals.add(bodies);
  return totals.kinetic_energy() + *potential;
}

std::optional<Accuracy> AccuracyCheck::measure(Simulation& simulation) {
  SimulationConfig config = simulation.config();
  if (!start_energy_ || !same_energy_at_start(start_, config)) {
    config.execution.backend = Backend::cpu;
    start_energy_.reset();
    start_ = config;
    start_energy_ = total_energy(Simulation(config), simulation.control());
  }
  const auto forces = start_energy_ ? force_error(simulation) : std::nullopt;
  const auto energy = forces ? total_energy(simulation, simulation.control()) : std::nullopt;
  if (!energy) return std::nullopt;
  const double scale = *start_energy_ != 0 ? std::abs(*start_energy_) : 1;
  return Accuracy{*forces, (*energy - *start_energy_) / scale, simulation.time()};
}

}  // namespace motes
