#pragma once

#include "sim/core/lanes.hpp"
#include "sim/models/field/params.hpp"

// Test particles in a prescribed field. N is float, double or a SIMD vector of T.
namespace motes::field {

// a = sum of G M d / (|d|^2 + e^2)^(3/2)  -  g z  +  swirl (-y, x) / sqrt(x^2 + y^2 + 1/4)
template <class N, class T>
MOTES_HD Vec3<N> acceleration(const Params<T>& params, const Vec3<N>& position) {
  Vec3<N> sum{N(0), N(0), N(-params.gravity)};
  for (int k = 0; k < params.well_count; ++k) {
    const auto& well = params.wells[k];
    const Vec3<N> towards = cast<N>(well.position) - position;
    sum += towards * over_sqrt_cubed(N(well.pull), length_squared_plus(towards, N(well.softening_squared)));
  }
  if (params.swirl != 0) {
    const N swirl =
        N(params.swirl) * inverse_sqrt(position.x * position.x + (position.y * position.y + N(0.25)));
    sum.x = sum.x - position.y * swirl;
    sum.y = sum.y + position.x * swirl;
  }
  return sum;
}

// Drift-kick-drift leapfrog: second order without drag, and it stores no acceleration.
template <class N, class T>
MOTES_HD void advance(const Params<T>& params, const Timestep<T>& step, Vec3<N>& position, Vec3<N>& velocity) {
  position += velocity * N(step.dt / 2);
  velocity = (velocity + acceleration(params, position) * N(step.dt)) * N(step.damping);
  position += velocity * N(step.dt / 2);
  if (params.has_floor) {
    const auto below = position.z < N(0);
    position.z = select(below, position.z * N(-params.bounce), position.z);
    velocity.z = select(below, velocity.z * N(-params.bounce), velocity.z);
  }
}

// Ages are computed, not stored. Particle i is ahead of the clock by i times the golden ratio, which spreads
// births evenly over a lifetime at any count.
inline constexpr std::uint32_t age_stride = 0x9E3779B9;

MOTES_HD std::uint32_t age_offset(std::int64_t i) {
  return static_cast<std::uint32_t>(i) * age_stride;
}

// As a fraction of the lifetime, at the end of the step.
template <class Lanes, class T>
MOTES_HD typename Lanes::Number age_of(const Params<T>& params, std::int64_t i) {
  return Lanes::wrapping_ramp(age_offset(i) + static_cast<std::uint32_t>(params.clock), age_stride);
}

template <class N, class T>
MOTES_HD N packed_colour_of(const Params<T>& params, const Vec3<N>& position, const Vec3<N>& velocity, N age) {
  N shade = age;
  if (params.colouring == Colouring::speed) {
    shade = shade_of(dot(velocity, velocity), N(params.typical * params.typical));
  } else if (params.colouring == Colouring::depth) {
    N depth(0);
    for (int k = 0; k < params.well_count; ++k) {
      const auto& well = params.end_wells[k];
      const Vec3<N> towards = cast<N>(well.position) - position;
      depth = depth + N(well.pull) * inverse_sqrt(length_squared_plus(towards, N(well.softening_squared)));
    }
    shade = shade_of(depth * depth, N(params.typical * params.typical));
  }
  // Fading in and out hides births and deaths.
  const N fade = lesser(lesser(age * N(40), N(4) - age * N(4)), N(1));
  return pack_colour(params.lifetime > 0 ? fade : N(1), shade);
}

template <class T>
MOTES_HD Random random_at_birth(const Params<T>& params, std::int64_t i) {
  return {params.seed, static_cast<std::uint64_t>(i), (params.clock + age_offset(i)) >> 32U};
}

// Particle i as its source emits it for its current life. A jet's particles are then advanced to their
// age, in `substeps` steps; the other shapes are in a steady state, and need no advancing.
template <class T>
MOTES_HD BasicBody<T> newborn(const Params<T>& params, std::int64_t i, int substeps) {
  Random random = random_at_birth(params, i);
  const Source<T>& source = params.sources.pick(random);
  BasicBody<T> body = emit(source, random);
  if (source.shape == Shape::jet) {
    const T dt = age_of<ScalarLanes<T>>(params, i) * params.lifetime / T(substeps);
    const Timestep<T> step{dt, std::exp(-params.drag * dt)};
    for (int k = 0; k < substeps; ++k) advance(params, step, body.position, body.velocity);
  }
  return body;
}

template <class T>
struct Shades {
  Params<T> params;

  [[nodiscard]] MOTES_HD float shade(Colouring colouring, std::int64_t i) const {
    if (colouring == Colouring::age) return float(age_of<ScalarLanes<T>>(params, i));
    Random random = random_at_birth(params, i);
    return category_shade(static_cast<std::uint64_t>(&params.sources.pick(random) - params.sources.items));
  }
};

// Generates particle i, when a scene starts or its count grows.
template <class T>
MOTES_HD BasicBody<T> generate(const Params<T>& params, const Growth& growth, const Particles<T>& live,
                               std::int64_t i) {
  if (growth.period == 0) return newborn(params, i, 24);
  Random random(~params.seed, static_cast<std::uint64_t>(i), params.clock);
  const std::int64_t original = i % growth.period;
  return {live.position.get(original) + random.bell3<T>() * T(growth.jitter),
          live.velocity.get(original) + random.bell3<T>() * T(growth.jitter), 1};
}

}  // namespace motes::field
