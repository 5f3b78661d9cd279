#pragma once

#include "sim/models/container/grains/contact_history.hpp"

// How a step reads and writes the parts of a ContactHistory.
namespace motes::grains {

template <class Record, class Uint, int Slots>
MOTES_HD void load_partners(const Record& record, Uint (&partners)[Slots]) {
  for (int k = 0; k < Slots; ++k) partners[k] = record.partners[k];
}

template <class Stored>
MOTES_HD const Stored& load_springs(const Stored& stored) {
  return stored;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <class Stored, class Springs>
MOTES_HD void store_springs(Stored&& stored, const Springs& springs) {  // NOLINT(*-missing-std-forward)
  stored = springs;
}

#ifdef __CUDA_ARCH__
// Each lane's access to its record is a request of its own to the L2 cache, whose rate limits the kernel. So
// these are as wide as their addresses allow: a contact's 24 bytes go as 16 and 8, or as 8 and 16.
using FloatHistory = ContactHistory<float>;

__device__ inline void load_partners(const FloatHistory& record,
                                     std::uint32_t (&partners)[FloatHistory::slots]) {
  static_assert(FloatHistory::slots == 10);
  const auto* const first = reinterpret_cast<const uint2*>(record.partners);
  const bool odd = reinterpret_cast<std::uintptr_t>(first) % 16 != 0;
  const uint4 a = __ldca(reinterpret_cast<const uint4*>(first + (odd ? 1 : 0)));
  const uint4 b = __ldca(reinterpret_cast<const uint4*>(first + (odd ? 3 : 2)));
  const uint2 narrow = __ldca(first + (odd ? 0 : 4));
  const std::uint32_t in_order[]{narrow.x, narrow.y, a.x, a.y, a.z,      a.w,
                                 b.x,      b.y,      b.z, b.w, narrow.x, narrow.y};
  for (int k = 0; k < FloatHistory::slots; ++k) partners[k] = odd ? in_order[k] : in_order[k + 2];
}

__device__ inline FloatHistory::Springs load_springs(const FloatHistory::Springs& stored) {
  const auto* const first = reinterpret_cast<const float2*>(&stored);
  const bool odd = reinterpret_cast<std::uintptr_t>(first) % 16 != 0;
  const float4 wide = *reinterpret_cast<const float4*>(first + (odd ? 1 : 0));
  const float2 narrow = first[odd ? 0 : 2];
  if (odd) return {{narrow.x, narrow.y, wide.x}, {wide.y, wide.z, wide.w}};
  return {{wide.x, wide.y, wide.z}, {wide.w, narrow.x, narrow.y}};
}

__device__ inline void store_springs(FloatHistory::Springs& stored, const FloatHistory::Springs& springs) {
  auto* const first = reinterpret_cast<float2*>(&stored);
  const bool odd = reinterpret_cast<std::uintptr_t>(first) % 16 != 0;
  const auto& [s, r] = springs;
  *reinterpret_cast<float4*>(first + (odd ? 1 : 0)) =
      odd ? float4{s.z, r.x, r.y, r.z} : float4{s.x, s.y, s.z, r.x};
  first[odd ? 0 : 2] = odd ? float2{s.x, s.y} : float2{r.y, r.z};
}
#endif

}  // namespace motes::grains
