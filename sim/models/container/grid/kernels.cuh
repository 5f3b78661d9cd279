#pragma once

#include "sim/cuda/launch.cuh"
#include "sim/cuda/tally.cuh"
#include "sim/models/container/grid/cell_sort.cuh"
#include "sim/models/container/grid/fill.hpp"

// The loops need many resident warps to hide their loads.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#define MOTES_MAX_REGISTERS(count) __maxnreg__(count)
#else
#define MOTES_MAX_REGISTERS(count) __launch_bounds__((count) <= 64 ? 1024 : 128)
#endif

namespace motes::grid {

template <class T>
__global__ void generate_kernel(const Lattice lattice, const SiteRun* runs, std::int64_t run_count,
                                const Particles<T> particles, const VertexRange range) {
  const std::int64_t k = cuda::thread_index();
  if (k < range.count) generate(lattice, runs, run_count, particles, range.first + k);
}

template <class T>
struct PassArrays {
  SortedPacks<T> sorted;
  Results<T> results;
  NeighbourLists lists;
  cuda::BlockCounter pairs;  // those tested, and those within reach
  std::uint32_t team_size;

  // For a last pass that also integrates. It leaves out the particles near a free solid, whose push is not yet
  // known, and adds to their accelerations instead.
  bool integrates = false;
  Particles<T> particles = {};
  const std::uint8_t* near_solid = nullptr;
  Binning<T> binning = {};
};

// Returns how many candidates it tested.
template <class Pass, class T>
__device__ std::uint32_t sum_neighbours(const Cells<T>& cells, const PassArrays<T>& all, std::uint32_t i,
                                        const Team& team, PairSum<Pass, T>& sum) {
  std::uint32_t tested = 0;
  if constexpr (Pass::gives == Result::pressure) {
    tested = all.sorted.sum_and_list(cells, all.lists, i, team, sum);
  } else if constexpr (Pass::is_first) {
    tested = all.sorted.for_neighbours(cells, sum.self.position, sum, i, team);
    sum.neighbours += team.rank == 0 ? 1 : 0;  // itself, which exerts no force
  } else {
    all.sorted.sum_listed(cells, all.lists, i, team, sum);
  }
  if (team.size > 1) {
    sum.sum = {team.sum(sum.sum.x), team.sum(sum.sum.y), team.sum(sum.sum.z)};
    sum.neighbours = team.sum(sum.neighbours);
  }
  return tested;
}

// Returns the pairs that it tested, and those that it found.
template <bool Shapes, class Pass, class T>
__device__ uint2 run_pass(const Pass& pass, const Params<T>& params, const PassArrays<T>& all, std::uint32_t i,
                          ParticleVertex* vertex) {
  const Team team{all.team_size, threadIdx.x & (all.team_size - 1)};
  PairSum<Pass, T> sum{pass, all.sorted.particle(i)};
  const bool waits = params.cells.is_waiting(sum.self.position);
  const std::uint32_t tested = waits ? 0 : sum_neighbours(params.cells, all, i, team, sum);
  if (team.rank > 0) return {0, 0};
  const Vec3<T> result = waits ? Vec3<T>{} : pass.template finalize<Shapes>(params, sum.self, sum.sum);
  if constexpr (Pass::gives == Result::pressure) {
    all.sorted.set_pressure(i, result.x);
  } else {
    all.results.densities[i] = to_byte(pass.density(sum.self, sum.neighbours));
    if (!all.integrates) {
      all.results.acceleration.set(i, result);
    } else if (all.near_solid != nullptr && all.near_solid[i] != 0) {
      cuda::add_atomically(all.results.acceleration, i, result);
    } else {
      all.binning.add(i,
                      integrate<Shapes>(params, sum.self, all.sorted.ids[i], result, all.particles, i, vertex));
    }
  }
  return {tested, max(sum.neighbours, 1U) - 1};
}

// One thread or one team per particle. For `Shapes`, see Walls::visit.
template <class Pass, class T, bool Shapes>
__global__ void MOTES_MAX_REGISTERS(Shapes ? 64 : 56)
    pass_kernel(const MOTES_GRID_CONSTANT Pass pass, const MOTES_GRID_CONSTANT Params<T> params,
                const MOTES_GRID_CONSTANT PassArrays<T> all, const VertexRange range) {
  const std::int64_t k = all.team_size == 1 ? cuda::thread_index() : cuda::thread_index() / 4;
  uint2 pairs{0, 0};
  if (k < range.count) {
    pairs = run_pass<Shapes>(pass, params, all, static_cast<std::uint32_t>(range.first + k),
                             range.vertices != nullptr ? range.vertices + k : nullptr);
  }
  if constexpr (Pass::is_first) all.pairs.add(pairs);
}

// Calls `body(i, vertex)` for each particle, or if `only` is not null, for those that it marks.
template <class Body, int Registers, class T>
__global__ void MOTES_MAX_REGISTERS(Registers)
    particle_kernel(const MOTES_GRID_CONSTANT Body body, const MOTES_GRID_CONSTANT Binning<T> binning,
                    const std::uint8_t* only, const VertexRange range) {
  const std::int64_t k = cuda::thread_index();
  const std::int64_t i = range.first + k;
  if (k >= range.count || (only != nullptr && only[i] == 0)) return;
  body(i, range.vertices != nullptr ? range.vertices + k : nullptr);
  binning.add(static_cast<std::uint32_t>(i));
}

}  // namespace motes::grid
