#pragma once

#include <cstring>

#include "sim/base/vec3.hpp"

// What the mouse does to particles, in any model and on either processor. All in internal units.
namespace motes {

struct Ray {
  Vec3d origin{0, 0, 0};
  Vec3d direction{0, 0, 1};  // of length 1
};

// It acts around a line, so that it needs no depth.
struct MouseForce {
  enum class Action : std::uint8_t { none, attract, repel, stir };

  Action action = Action::none;
  Ray ray;
  double radius = 1;
};

// One step's effect of a hand. It eases the velocity across the ray towards a wanted one, which is bounded, so
// it cannot blow a scene up however long it is held.
template <class T>
struct MouseImpulse {
  Vec3<T> origin;
  Vec3<T> direction;
  T per_radius;
  T outwards;  // the wanted speeds at the radius
  T around;
  T grip;  // the share of the difference that a step removes, on the ray

  MOTES_HD void operator()(const Vec3Array<T>& positions, const Vec3Array<T>& velocities,
                           std::int64_t i) const {
    const Vec3<T> from = positions.get(i) - origin;
    const Vec3<T> across = (from - direction * dot(from, direction)) * per_radius;
    const T within = 1 - dot(across, across);
    if (!(within > 0)) return;
    const Vec3<T> velocity = velocities.get(i);
    const Vec3<T> wanted =
        across * outwards + cross(across, direction) * around + direction * dot(velocity, direction);
    velocities.set(i, velocity + (wanted - velocity) * (grip * within));
  }
};

// The least key is the particle that a ray picks: the first sphere that it hits, or else the nearest to it by
// angle. The index is in the low half.
template <class T>
struct PickKey {
  Vec3Array<T> positions;
  Ray ray;
  double radius;

  MOTES_HD std::uint64_t operator()(std::int64_t i) const {
    const Vec3<T> from = positions.get(i) - cast<T>(ray.origin);
    const T depth = dot(from, cast<T>(ray.direction));
    const T miss = length(from - cast<T>(ray.direction) * depth);
    if (!(depth > 0 && miss < depth)) return UINT64_MAX;
    const auto score = float(miss < T(radius) ? depth * T(1e-20) : miss / depth);
    std::uint32_t bits = 0;
    memcpy(&bits, &score, sizeof bits);
    return std::uint64_t{bits} << 32U | static_cast<std::uint64_t>(i);
  }
};

// The least key is the place of the first particle whose position is not finite.
template <class T>
struct NotFiniteKey {
  Vec3Array<T> positions;

  MOTES_HD std::uint64_t operator()(std::int64_t i) const {
    const Vec3<T> zero = positions.get(i) * T(0);  // unless it is not finite
    return zero.x + zero.y + zero.z == 0 ? UINT64_MAX : static_cast<std::uint64_t>(i);
  }
};

// The least key is the place of the particle with an id.
struct IdKey {
  const std::uint32_t* ids;
  std::uint32_t wanted;

  MOTES_HD std::uint64_t operator()(std::int64_t i) const {
    return ids[i] == wanted ? static_cast<std::uint64_t>(i) : UINT64_MAX;
  }
};

}  // namespace motes
