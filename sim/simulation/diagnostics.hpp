#pragma once

#include <optional>

#include "sim/simulation/simulation.hpp"

namespace motes {

// In the user's units.
struct Diagnostics {
  Totals totals;
  std::optional<double> potential_energy;  // for gravity, up to 100,000 bodies
};

// The potential energy is O(N^2), which is a second or two on a CPU core at the limit. Where it is not needed,
// use Simulation::totals, or EnergyMonitor for an estimate.
Diagnostics diagnose(const Simulation& simulation);

// A float64 direct sum for a gravity model, on the configuration's processor. Returns nothing if cancelled.
std::optional<double> direct_potential_energy(const SimulationConfig& config, std::span<const Body> bodies,
                                              const JobControl& control);

}  // namespace motes
