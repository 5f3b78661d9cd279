#pragma once

#include <vector>

#include "sim/base/vec3.hpp"

namespace motes {

// Line segments, two points each, that show a model's spatial subdivision.
using Outline = std::vector<Vec3<float>>;

// The twelve edges of a box.
inline void add_box(Outline& outline, const Vec3<float>& low, const Vec3<float>& high) {
  const auto corner = [&](unsigned bits) {
    return Vec3<float>{((bits & 1U) != 0 ? high : low).x, ((bits & 2U) != 0 ? high : low).y,
                       ((bits & 4U) != 0 ? high : low).z};
  };
  for (unsigned bits = 0; bits < 8; ++bits) {
    for (const unsigned axis : {1U, 2U, 4U}) {
      if ((bits & axis) == 0) outline.insert(outline.end(), {corner(bits), corner(bits | axis)});
    }
  }
}

}  // namespace motes
