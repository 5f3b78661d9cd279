#pragma once

#include <cstdint>

#include "sim/base/control_flow.hpp"
#include "sim/base/vec3.hpp"

namespace motes {

// SplitMix64's mixing function.
MOTES_HD std::uint64_t split_mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31U);
}

// A counter-based generator: the numbers depend only on the three keys, so any CPU or GPU thread can generate
// any particle. Its numbers are of type N, unless a call names another.
template <class N>
class BasicRandom {
 public:
  using Word = Uint64Of<N>;

  MOTES_HD BasicRandom(Word seed, Word particle, Word round)
      : counter_(split_mix(split_mix(split_mix(seed + increment) + particle) + round)) {}

  // In (0, 1). It has 23 bits, so that float and double get the same value.
  template <class T = N>
  MOTES_HD T uniform() {
    counter_ = counter_ + increment;
    return (T(static_cast<IntOf<N>>(split_mix(counter_) >> 41U)) + T(0.5)) * T(0x1p-23);
  }

  template <class T>
  MOTES_HD T between(T low, T high) {
    return low + (high - low) * uniform<T>();
  }

  // Approximately normal (Irwin-Hall), with unit variance and bounded at three standard deviations.
  template <class T = N>
  MOTES_HD T bell() {
    T sum = uniform<T>();
    sum += uniform<T>();
    sum += uniform<T>();
    return 2 * sum - 3;
  }

  template <class T = N>
  MOTES_HD Vec3<T> bell3() {
    return {bell<T>(), bell<T>(), bell<T>()};
  }

  template <class T = N>
  MOTES_HD Vec3<T> direction() {
    const T z = between<T>(-1, 1);
    const T angle = two_pi<T> * uniform<T>();
    const T ring = sqrt(1 - z * z);
    return {ring * cos(angle), ring * sin(angle), z};
  }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15;

  Word counter_;
};

using Random = BasicRandom<double>;

}  // namespace motes
