#include "sim/simulation/diagnostics.hpp"

#include "sim/models/gravity/params.hpp"
#include "sim/models/gravity/reference.hpp"

namespace motes {

Diagnostics diagnose(const Simulation& simulation) {
  constexpr std::int64_t most_summed = 100'000;
  const SimulationConfig& config = simulation.config();
  Diagnostics result{simulation.totals(), std::nullopt};
  if (config.model().family == gravity::family && config.count <= most_summed) {
    result.potential_energy = gravity::potential_energy(
        simulation.bodies(), config.parameters["G"], config.parameters["softening"], config.execution.threads);
  }
  return result;
}

}  // namespace motes
