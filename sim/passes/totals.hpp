#pragma once

#include "sim/core/scene.hpp"
#include "sim/core/state.hpp"

namespace motes {

// In the user's units. The sum runs where the state is: copying a billion particles to the host takes a minute.
Totals sum_totals(const SimulationConfig& config, const State& state);

}  // namespace motes
