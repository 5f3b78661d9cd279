#include "sim/simulation/diagnostics.hpp"

#include "sim/models/gravity/params.hpp"
#include "sim/models/gravity/reference.hpp"

namespace motes {

Diagnostics diagnose(const Simulation& simulation) {
  constexpr std::int64_t max_direct_count = 100'000;
  const SimulationConfig& config = simulation.config();
  Diagnostics result{simulation.totals(), std::nullopt};
  if (config.model().family == gravity::family && config.count <= max_direct_count) {
    result.potential_energy = gravity::potential_energy(
        simulation.bodies(), config.parameters["G"], config.parameters["softening"], config.execution.threads);
  }
  return result;
}

}  // namespace motes
