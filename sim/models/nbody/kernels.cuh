#pragma once

#include "sim/models/gravity/law.hpp"
#include "sim/models/nbody/tiling.hpp"

namespace motes::nbody {

using gravity::PointMass;

inline constexpr int most_warps = 4;

template <class T>
struct Field {
  const PointMass<T>* points;
  std::int64_t count;
  T softening_squared;

  // Massless past the end.
  __device__ PointMass<T> operator[](std::int64_t i) const { return i < count ? points[i] : PointMass<T>{}; }
};

template <class T>
__device__ Vec3<T> from_next_lane(const Vec3<T>& value) {
  const int next = static_cast<int>(threadIdx.x + 1);
  return {__shfl_sync(~0U, value.x, next), __shfl_sync(~0U, value.y, next), __shfl_sync(~0U, value.z, next)};
}

// A block holds one meeting. Each thread keeps `Hosts` bodies in registers. A warp takes 32 guests at a time, a
// lane each, and passes their sums from lane to lane until every guest has met every host.
//
// It is bound by reads of the register file, so the unrolling and the launch bounds are worth some per cent.
template <class T, int Hosts>
__global__ void __launch_bounds__(32 * most_warps, 4) meet_kernel(const Field<T> field, const Batch<T> batch) {
  __shared__ PointMass<T> rings[most_warps][64];  // twice over, so that going round needs no remainder
  const unsigned lane = threadIdx.x % 32;
  const unsigned warps = blockDim.x / 32;
  PointMass<T>* const ring = rings[threadIdx.x / 32] + lane;
  const std::int64_t meeting = batch.first + blockIdx.x;
  const std::int64_t first_host = batch.tiling.first_host(meeting);
  const std::int64_t first_guest = batch.tiling.first_guest(meeting);

  PointMass<T> hosts[Hosts];
  Vec3<T> sums[Hosts];
  for (int h = 0; h < Hosts; ++h) {
    hosts[h] = field[first_host + h * blockDim.x + threadIdx.x];
    sums[h] = {0, 0, 0};
  }

  // The warps take turns at the shares of the guests, so that no two add to one guest's sum at once.
  for (unsigned turn = 0; turn < warps; ++turn) {
    const unsigned share = (threadIdx.x / 32 + turn) % warps * 32 * Hosts;
#pragma unroll 1
    for (unsigned row = 0; row < Hosts; ++row) {
      const unsigned guest = share + 32 * row + lane;
      const std::int64_t slot = batch.guest_slot(meeting) + guest;
      Vec3<T> sum = turn == 0 ? Vec3<T>{0, 0, 0} : batch.slots.get(slot);
      const PointMass<T> own = field[first_guest + guest];
      __syncwarp();
      ring[0] = ring[32] = own;
      __syncwarp();
#pragma unroll 2
      for (int k = 0; k < 32; ++k) {
        const PointMass<T> visitor = ring[k];
#pragma unroll
        for (int h = 0; h < Hosts; ++h) {
          const Vec3<T> towards = visitor.position - hosts[h].position;
          const T nearness = inverse_sqrt_cubed(length_squared_plus(towards, field.softening_squared));
          gravity::attract_each_other(towards, nearness, hosts[h].mass, sums[h], visitor.mass, sum);
        }
        sum = from_next_lane(sum);
      }
      batch.slots.set(slot, sum);
    }
    __syncthreads();
  }
  for (int h = 0; h < Hosts; ++h)
    batch.slots.set(batch.host_slot(meeting) + h * blockDim.x + threadIdx.x, sums[h]);
}

template <class T>
struct SlotSum {
  Vec3Array<T> slots;
  std::int64_t place;  // in the tile
  Vec3<T> sum;

  __device__ void operator()(std::int64_t slot) { sum += slots.get(slot + place); }
};

template <class T>
__global__ void collect_kernel(const Batch<T> batch, std::int64_t count, const Vec3Array<T> attractions) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  SlotSum<T> own{batch.slots, i % batch.tiling.tile_size, {0, 0, 0}};
  batch.for_slots_of(i / batch.tiling.tile_size, own);
  attractions.set(i, batch.first == 0 ? own.sum : own.sum + attractions.get(i));
}

}  // namespace motes::nbody
