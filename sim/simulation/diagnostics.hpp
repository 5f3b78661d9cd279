#pragma once

#include <optional>

#include "sim/simulation/simulation.hpp"

namespace motes {

// In the user's units.
struct Diagnostics {
  Totals totals;
  std::optional<double> potential_energy;  // for gravity, up to 100,000 bodies
};

Diagnostics diagnose(const Simulation& simulation);

}  // namespace motes
