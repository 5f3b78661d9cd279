#pragma once

#include "sim/models/container/grains/stepper.hpp"
#include "sim/models/container/grid/kernels.cuh"

// The CUDA kernel for contacts with history.
namespace motes::grains {

// The grains that touch one grain, or did a step ago. Only about half of those within reach do, and the law is
// long, so listing them first keeps more of a warp's lanes busy. It stands in for the sorted particles.
template <class T>
struct TouchingGrains {
  static constexpr std::uint32_t capacity = 14;

  const grid::SortedPacks<T>& sorted;
  std::uint32_t* list;  // in shared memory, with a stride of the block's size
  struct {
    const grid::SortedPacks<T>& sorted;
    __device__ std::uint32_t operator[](std::uint32_t j) const { return sorted.id_beside(j); }
  } ids{sorted};
  std::uint32_t count = 0;
  std::uint32_t within_reach = 1;  // with itself

  __device__ void find(const grid::Params<T>& params, std::uint32_t own) {
    const Particle<T> self = sorted.particle(own);
    if (params.cells.is_waiting(self.position)) return;
    sorted.search(params.cells, self.position, own, [&](const grid::Layer& layer, std::uint32_t /*slot*/) {
      layer.for_each({}, own, [&](std::uint32_t j, bool real) {
        const Particle<T> other = sorted.particle(j);
        const Vec3<T> apart = self.position - other.position;
        const T squared = dot(apart, apart);
        const T last_move = positive_part(dot(self.velocity - other.velocity, apart)) * params.dt;
        const T least_distance = (squared - last_move) * inverse_sqrt(squared + T(1e-30));
        const bool is_near = real && squared < params.cells.reach_squared;
        within_reach += is_near ? 1 : 0;
        const bool touches = least_distance < T(1.0001) * (self.radius() + other.radius());
        if (is_near && touches) list[min(count++, capacity - 1) * blockDim.x] = j;
      });
    });
  }

  template <class Visitor>
  __device__ void for_neighbours(const grid::Cells<T>& cells, const Vec3<T>& point, Visitor& visitor) const {
    const unsigned lanes = __activemask();
    if (count > capacity) {
      sorted.visit_all(cells, point, sorted.none, {}, visitor);
    } else {
#pragma unroll 1
      for (std::uint32_t k = 0; k < count; ++k)
        visitor.visit(list[k * blockDim.x], sorted.particle(list[k * blockDim.x]));
    }
    visitor.count = within_reach;
    __syncwarp(lanes);  // or the lanes would run the rest of the kernel apart, each when its own loop ends
  }
};

// The sorted spins, which take one load each.
template <class T>
struct PackedSpins {
  grid::Packed<T>* packs;

  [[nodiscard]] __device__ Vec3<T> get(std::uint32_t i) const {
    const grid::Packed<T> pack = packs[i];
    return pack.vector;
  }
};

template <class T>
struct PackedSpinCopy {
  SpinCopy<T> plain;
  PackedSpins<T> packed;

  __device__ void operator()(std::int64_t i, ParticleVertex* vertex) const {
    plain(i, vertex);
    packed.packs[i] = {plain.spins.get(i), 0};
  }
};

// If it integrates, it leaves the new spins in `body.spins`. With fewer registers it would spill.
template <class T, class Body>
__global__ void MOTES_MAX_REGISTERS(sizeof(T) == sizeof(float) && !Body::has_shapes ? 80 : 96)
    history_kernel(const MOTES_GRID_CONSTANT Body body, const MOTES_GRID_CONSTANT grid::Binning<T> binning,
                   const PackedSpins<T> spins, const VertexRange range) {
  extern __shared__ std::uint32_t touching_lists[];  // NOLINT(readability-redundant-declaration)
  const std::int64_t k = cuda::thread_index();
  if (k >= range.count) return;
  const auto i = static_cast<std::uint32_t>(range.first + k);
  TouchingGrains<T> touching{body.sorted, touching_lists + threadIdx.x};
  touching.find(body.params, i);
  const Vec3<T> spin = body.step(i, touching, spins, range.vertices != nullptr ? range.vertices + k : nullptr);
  if (body.accelerations.x == nullptr) body.spins.set(i, spin);
  binning.add(i);
}

}  // namespace motes::grains
