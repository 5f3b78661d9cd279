#pragma once

#include <cstdint>

#include "sim/base/vec3.hpp"

namespace motes {

struct Ray {
  Vec3d origin{0, 0, 0};
  Vec3d direction{0, 0, 1};  // of length 1
};

// The force that the mouse applies, in internal units. It acts around a ray, so the pointer needs no depth.
struct MouseForce {
  enum class Action : std::uint8_t { none, attract, repel, stir };

  Action action = Action::none;
  Ray ray;
  double radius = 1;
};

}  // namespace motes
