#pragma once

#include <cstdint>

#include "sim/core/particle_vertex.hpp"

namespace motes {

// A softened point mass that the user has thrown into a scene, in internal units. It attracts the particles
// but does not feel them, so it moves in a straight line.
struct ThrownMass {
  static constexpr int max_count = 4;

  std::uint64_t id = 0;
  Vec3d position{};
  Vec3d velocity{};
  double strength = 0;  // G times the mass
  double softening = 1;
  double time_left = 0;
};

// The velocity impulse of the thrown masses in one step: the sum of G M dt d / (|d|^2 + e^2)^(3/2).
template <class T>
struct ThrownMassImpulse {
  struct Source {
    Vec3<T> position;
    T strength_times_dt;
    T softening_squared;
  };

  Vec3Array<T> positions;
  Vec3Array<T> velocities;
  Source sources[ThrownMass::max_count];
  int source_count;

  MOTES_HD void operator()(std::int64_t i, ParticleVertex* /*vertex*/) const {
    const Vec3<T> position = positions.get(i);
    Vec3<T> velocity = velocities.get(i);
    for (int k = 0; k < source_count; ++k) {
      const Vec3<T> towards = sources[k].position - position;
      velocity += towards * over_sqrt_cubed(sources[k].strength_times_dt,
                                            length_squared_plus(towards, sources[k].softening_squared));
    }
    velocities.set(i, velocity);
  }
};

}  // namespace motes
