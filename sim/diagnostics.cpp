#include "sim/diagnostics.hpp"

#include "sim/models/gravity/params.hpp"
#include "sim/models/gravity/reference.hpp"

namespace motes {

Diagnostics diagnose(const Simulation& simulation) {
  constexpr std::int64_t most_summed = 100'000;
  const Setup& setup = simulation.setup();
  Diagnostics result{simulation.totals(), std::nullopt};
  if (setup.model().family == gravity::family && setup.count <= most_summed) {
    result.potential_energy = gravity::potential_energy(simulation.bodies(), setup.parameters["G"],
                                                        setup.parameters["softening"], setup.path.threads);
  }
  return result;
}

}  // namespace motes
