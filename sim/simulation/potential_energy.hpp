#pragma once

#include "sim/simulation/simulation.hpp"

// Potential energies that are cheap enough to follow during a run. All are in the user's units.
namespace motes {

// For gravity: the attracting bodies, if they are few enough for a direct sum.
std::optional<std::vector<Body>> read_few_sources(const Simulation& simulation);

// A direct sum over those, or without them an estimate from a tree. Returns nothing if cancelled.
std::optional<double> self_gravity_energy(Simulation& simulation,
                                          const std::optional<std::vector<Body>>& sources);

// For any model: its bodies' gravity, a field's attractors and uniform gravity, or the weight of a container's
// contents above its floor. Elastic energy is left out.
std::optional<double> potential_energy_of(Simulation& simulation);

}  // namespace motes
