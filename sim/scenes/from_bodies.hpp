#pragma once

#include <span>
#include <string>

#include "sim/io/table.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes {

// The user's bodies under `model`, or the direct sum if that is null. Units, camera, time step and softening
// come from the data; `settings` (KEY=VALUE) override the parameters, and the others follow them.
ScenePointer scene_from_bodies(std::string name, BodyTable table, const Model* model,
                               std::span<const std::string> settings);

}  // namespace motes
