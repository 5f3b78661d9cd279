#pragma once

#include "sim/core/scene.hpp"
#include "sim/core/state.hpp"

namespace motes::cuda {

// Of a state on the GPU, in the user's units. Bringing a billion particles to the host would take a minute.
Totals add_up(const SimulationConfig& config, const State& state);

}  // namespace motes::cuda
