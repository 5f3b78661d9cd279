#pragma once

#include "sim/core/lanes.hpp"

namespace motes::cpu {

// Independent dependency chains: enough to fill two FMA units of four-cycle latency, within sixteen registers.
inline constexpr int chains = 12;

// Returns the number of flops. Without FMA each link takes two instructions, as it would in the force laws.
template <class Lanes, class T>
MOTES_HD double multiply_and_add(std::int64_t rounds, T* values) {
  using N = typename Lanes::Number;
  N sums[chains];
  for (std::int64_t k = 0; k < chains; ++k) sums[k] = Lanes::load(values + k * Lanes::width);
  const N scale(T(0.999));
  const N offset(T(0.001));
  for (std::int64_t round = 0; round < rounds; ++round) {
    for (N& sum : sums) sum = sum * scale + offset;
  }
  for (std::int64_t k = 0; k < chains; ++k) Lanes::store(sums[k], values + k * Lanes::width);
  return 2.0 * chains * Lanes::width * static_cast<double>(rounds);
}

inline constexpr int streams = 6;

// Updates several arrays in place, as an integrator does. A copy would be slower: a cache line that is only
// written must still be read first (write-allocate).
template <class Lanes>
MOTES_HD void add_one(float* values, std::int64_t stride, std::int64_t begin, std::int64_t end) {
  for (std::int64_t i = begin; i < end; i += Lanes::width) {
    for (std::int64_t stream = 0; stream < streams; ++stream) {
      float* const at = values + stream * stride + i;
      Lanes::store(Lanes::load(at) + typename Lanes::Number(1), at);
    }
  }
}

}  // namespace motes::cpu
