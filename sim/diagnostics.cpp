#include "sim/diagnostics.hpp"

#include "sim/models/gravity/params.hpp"
#include "sim/models/gravity/reference.hpp"

namespace motes {

Diagnostics diagnose(const Simulation& simulation) {
  constexpr std::int64_t most_summed = 100'000;
  const Setup& setup = simulation.setup();
  Diagnostics result;
  simulation.for_bodies_in_any_order(
      [&](std::int64_t /*first*/, std::span<const Body> chunk) { result.totals.add(chunk); });
  if (setup.model().family == gravity::family && setup.count <= most_summed) {
    result.potential_energy = gravity::potential_energy(simulation.bodies(), setup.parameters["G"],
                                                        setup.parameters["softening"], setup.path.threads);
  }
  return result;
}

}  // namespace motes
