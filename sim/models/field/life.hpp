#pragma once

#include "sim/core/lanes.hpp"
#include "sim/models/field/params.hpp"

// When each particle is emitted. Ages are computed from the index and the time, not stored.
namespace motes::field {

// Particle i is ahead of the clock by i times the golden ratio, which spreads births evenly over a lifetime at
// any count.
inline constexpr std::uint32_t age_stride = 0x9E3779B9;

// Where galaxies form stars, a run of consecutive particles shares its population and its age. A warp or a SIMD
// vector then never diverges.
inline constexpr int run_length = 32;

enum class Population : std::uint8_t { bulge, disc, clusters, young, dust };

MOTES_HD std::uint32_t run_of(std::int64_t i) {
  return static_cast<std::uint32_t>(static_cast<std::uint64_t>(i) / run_length);
}

// The pattern repeats after 16 runs. It has one hexadecimal digit for each, from the right.
MOTES_HD Population population_of(std::int64_t i) {
  constexpr std::uint64_t pattern = 0x3412'3412'3120'4132;
  return static_cast<Population>(pattern >> (run_of(i) % 16 * 4) & 15U);
}

// Young stars and dust are emitted several times per lifetime, so they stay near the arms.
MOTES_HD std::uint32_t generations_of(Population population) {
  return population >= Population::young ? 8 : 1;
}

// A particle's own clock.
struct Life {
  std::uint64_t clock;  // the high half counts its lives, and the low half is its age
  std::uint32_t generations;
  std::uint32_t stride;  // of the clock, from one particle to the next

  [[nodiscard]] MOTES_HD std::uint32_t number() const { return static_cast<std::uint32_t>(clock >> 32U); }

  // As a fraction of this life.
  template <class Lanes>
  [[nodiscard]] MOTES_HD typename Lanes::Number age() const {
    return Lanes::wrapping_ramp(static_cast<std::uint32_t>(clock), stride);
  }
};

// At the end of the step.
template <class T>
MOTES_HD Life life_of(const Params<T>& params, std::int64_t i) {
  if (!params.forms_stars) {
    const std::uint32_t offset = static_cast<std::uint32_t>(i) * age_stride;
    return {params.clock + offset, 1, age_stride};
  }
  const std::uint32_t generations = generations_of(population_of(i));
  const std::uint32_t offset = run_of(i) / 16 * age_stride + run_of(i) % 16 * 0x6A09E667U;
  return {params.clock * generations + offset, generations, 0};
}

// Whether the life began during this step.
template <class Lanes, class T>
MOTES_HD auto is_newborn(const Params<T>& params, const Life& life) {
  return life.age<Lanes>() < typename Lanes::Number(params.age_step * T(life.generations));
}

}  // namespace motes::field
