#pragma once

#include "sim/cuda/launch.cuh"
#include "sim/cuda/tally.cuh"
#include "sim/models/grid/bins.hpp"
#include "sim/models/grid/fill.hpp"
#include "sim/models/grid/law.hpp"

namespace motes::grid {

// Four numbers, aligned for one vector load.
template <class T>
struct alignas(4 * sizeof(T)) Packed {
  Vec3<T> vector;
  T number;
};

// The particles sorted by cell. For a candidate beyond the reach, only `positions` is loaded.
template <class T>
struct SortedPacks {
  Packed<T>* positions;  // position and radius
  Packed<T>* motions;    // velocity and pressure
  std::uint32_t* ids;

  [[nodiscard]] __device__ Particle<T> with(const Packed<T>& place, std::uint32_t i) const {
    const Packed<T> motion = motions[i];
    return {place.vector, place.number, motion.vector, motion.number};
  }
};

template <class T>
__global__ void generate_kernel(const Lattice lattice, const SiteRun* runs, std::int64_t run_count,
                                const Particles<T> particles, const VertexRange range) {
  const std::int64_t k = cuda::thread_index();
  if (k < range.count) generate(lattice, runs, run_count, particles, range.first + k);
}

// The sort is stable: within a cell, particles keep their previous order and not that of the atomics, so a run
// is reproducible bit for bit.
template <class T>
__global__ void move_kernel(const Particles<T> particles, std::int64_t count, const Bins bins,
                            const SortedPacks<T> sorted) {
  const std::int64_t i = cuda::thread_index();
  if (i >= count) return;
  const Packed<T> place{particles.position.get(i), particles.mass[i]};
  const Packed<T> motion{particles.velocity.get(i), 0};
  const std::uint32_t id = particles.id[i];
  const std::uint32_t cell = bins.cells[i];
  const Run same_cell{bins.starts[cell], bins.starts[cell + 1]};
  std::uint32_t to = same_cell.begin;
  for (std::uint32_t k = same_cell.begin; k < same_cell.end; ++k) to += bins.members[k] < i ? 1 : 0;
  sorted.positions[to] = place;
  sorted.motions[to] = motion;
  sorted.ids[to] = id;
}

template <class T>
struct Neighbourhood {
  SortedPacks<T> sorted;
  const std::uint32_t* starts;
  Vec3Array<T> acceleration;
  std::uint8_t* densities;
  cuda::Counts* counts;  // pairs tested, and within reach
};

template <class Pass, class T>
__device__ uint2 sum_neighbours(const Pass& pass, const Params<T>& params, const Neighbourhood<T>& all,
                                std::uint32_t i) {
  const Particle<T> self = all.sorted.with(all.sorted.positions[i], i);
  const Vec3<T> place = params.cells.place_of(self.position);
  Vec3<T> sum{0, 0, 0};
  uint2 counts{0, 0};
#pragma unroll 1
  for (int up = -1; up <= 1; ++up) {
    Run rows[3];
#pragma unroll
    for (int k = 0; k < 3; ++k) {
      const Run row = params.cells.row(place, up, k - 1);
      rows[k] = {all.starts[row.begin], all.starts[row.end]};
    }
#pragma unroll
    for (const Run row : rows) {
      counts.x += row.end - row.begin;
#pragma unroll 2
      for (std::uint32_t j = row.begin; j < row.end; ++j) {
        const Packed<T> other = all.sorted.positions[j];
        const Vec3<T> apart = self.position - other.vector;
        const T distance_squared = dot(apart, apart);
        if (!(distance_squared < params.cells.reach_squared)) continue;
        sum += pass.pair(self, all.sorted.with(other, j), apart, distance_squared);
        ++counts.y;
      }
    }
  }
  const Vec3<T> result = pass.conclude(params, self, sum);
  if constexpr (Pass::gives == Result::pressure) {
    all.sorted.motions[i].number = result.x;
  } else {
    all.acceleration.set(i, result);
    all.densities[i] = to_byte(pass.density(self, counts.y));
  }
  return counts;
}

// One thread per particle. Every pass visits the same pairs, so only the last counts them.
template <class Pass, class T>
__global__ void pass_kernel(const Pass pass, const Params<T> params, const Neighbourhood<T> all,
                            const Run particles) {
  const std::int64_t i = particles.begin + cuda::thread_index();
  const uint2 own =
      i < particles.end ? sum_neighbours(pass, params, all, static_cast<std::uint32_t>(i)) : uint2{0, 0};
  if constexpr (Pass::gives == Result::acceleration) cuda::add_block_to(all.counts, own);
}

template <class T>
__global__ void integrate_kernel(const Params<T> params, const Neighbourhood<T> all,
                                 const Particles<T> particles, cuda::Counts* counts_on_host,
                                 const VertexRange range) {
  const std::int64_t k = cuda::thread_index();
  if (k >= range.count) return;
  if (k == 0) *counts_on_host = *all.counts;  // cheaper than a separate cudaMemcpy
  const auto i = static_cast<std::uint32_t>(range.first + k);
  integrate(params, all.sorted.with(all.sorted.positions[i], i), all.sorted.ids[i], all.acceleration.get(i),
            particles, i, range.vertices != nullptr ? range.vertices + k : nullptr);
}

template <class T>
__global__ void pack_kernel(const Params<T> params, const Particles<T> particles, const VertexRange range) {
  const std::int64_t k = cuda::thread_index();
  if (k < range.count) range.vertices[k] = vertex_of(params, particles, range.first + k);
}

}  // namespace motes::grid
