#pragma once

#include <vector>

#include "sim/core/scene.hpp"

namespace motes::gravity {

// Model::warnings for the gravity models: speeds that do not suit G, and a step that float32 rounds away. It
// looks at about a thousand bodies, whatever the count.
std::vector<Warning> find_warnings(const SimulationConfig& config);

}  // namespace motes::gravity
