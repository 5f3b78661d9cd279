#include "sim/simulation/diagnostics.hpp"

#include "sim/models/gravity/potential.hpp"

namespace motes {

std::optional<double> direct_potential_energy(const SimulationConfig& config, std::span<const Body> bodies,
                                              const JobControl& control) {
  std::vector<gravity::PointMass<double>> points;
  std::vector<gravity::PointMass<double>> dust;
  const double negligible = gravity::negligible_mass(config) * config.scene->physics.units.mass;
  for (const Body& body : bodies) {
    if (body.mass > 0) (body.mass >= negligible ? points : dust).push_back({body.position, body.mass});
  }
  // The energy of dust with other dust is far below rounding, so among few heavier bodies it costs linear time.
  if (std::ssize(points) > gravity::few_sources) {
    points.insert(points.end(), dust.begin(), dust.end());
    dust.clear();
  }
  const double softening = config.parameters["softening"];
  double dust_energy = 0;
  for (const auto& grain : dust) {
    for (const auto& source : points)
      dust_energy -= grain.mass * gravity::potential_at(grain.position, source, softening * softening);
  }
  const auto sum = [&] {
    if constexpr (MOTES_CUDA != 0) {
      // For fewer, allocating and copying take longer than the CPU's sum.
      if (config.execution.on_gpu() && points.size() > 1024)
        return gravity::gpu_pair_potential(points, softening, control);
    }
    return gravity::cpu_pair_potential(points, softening, config.execution.threads, control);
  }();
  return sum ? std::optional(config.parameters["G"] * (*sum + dust_energy)) : std::nullopt;
}

Diagnostics diagnose(const Simulation& simulation) {
  constexpr std::int64_t max_direct_count = 100'000;
  const SimulationConfig& config = simulation.config();
  Diagnostics result{simulation.totals(), std::nullopt};
  if (config.model().family == gravity::family && config.count <= max_direct_count)
    result.potential_energy = direct_potential_energy(config, simulation.bodies(), JobControl());
  return result;
}

}  // namespace motes
