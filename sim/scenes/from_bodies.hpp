#pragma once

#include <functional>
#include <span>
#include <string>

#include "sim/io/body_table.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/unit_systems.hpp"

// What a user's file leaves unsaid, chosen from what it holds.
namespace motes {

// The user's bodies under `model`; if that is null, under the direct sum, or the tree if they are many.
// `settings` (KEY=VALUE) override the parameters, and the others follow them.
Scene scene_from_bodies(std::string name, BodyTable table, const ModelPointer& model,
                        std::span<const std::string> settings);

void take_bodies(Scene& scene, BodyTable table);

// For gravity: chooses the step, the softening, the camera and the look, in the user's units, and returns the
// units to compute in. `given` overrides parameters.
Units suit_to_bodies(Scene& scene, const std::function<void(Parameters&)>& given);

// Chooses the camera and the material.
void suit_to_container(Scene& scene);

// Converts a camera and a look that are in the user's units.
void adopt_units(Scene& scene, const Units& units);

// Units whose G would hold these bodies together, if `gravitational_constant` is far from doing so.
const UnitSystem* likelier_units(std::span<const Body> bodies, double gravitational_constant);

}  // namespace motes
