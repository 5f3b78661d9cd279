#pragma once

#include "sim/cuda/tally.cuh"
#include "sim/models/tree/node.hpp"

// One warp traverses the tree for one group. Its lanes test 32 nodes at once and append them to interaction
// lists. Whenever a list holds 32 sources, each lane applies them to its own one to three bodies.
namespace motes::tree {

inline constexpr unsigned full_mask = 0xFFFFFFFF;

template <class T>
struct Walk {
  const Node<T>* nodes;
  const PointMass<T>* points;  // in the tree's order
  const std::uint32_t* order;  // each point's original index
  const std::uint32_t* groups;
  T softening_squared;
  Vec3Array<T> attractions;  // in the original order
  cuda::Counts* counts;      // interactions with bodies, and with cells
};

template <class T>
struct WarpMemory {
  // Popping four entries at a time can add 28 per level. Above this height only one is popped, which adds at
  // most 7.
  static constexpr int wide_pop_height = 224;

  Siblings stack[wide_pop_height + 32 + 7 * max_levels];
  std::uint32_t cells[64];
  std::uint32_t bodies[64];
  union {
    Multipole<T> staged_cells[32];
    PointMass<T> staged_bodies[32];
  };
};

// Stream compaction: appends `value` from every lane where `wants` is true, in lane order.
template <class Value>
__device__ void append(Value* list, int& size, bool wants, Value value) {
  const unsigned lanes = __ballot_sync(full_mask, wants);
  if (wants) list[size + __popc(lanes & ((1U << threadIdx.x) - 1))] = value;
  size += __popc(lanes);
}

template <class T, class Law, int Slots>
class WarpWalker {
 public:
  __device__ WarpWalker(const Walk<T>& walk, WarpMemory<T>& memory) : walk_(walk), memory_(memory) {}

  __device__ void run(const Range targets, const Bounds<T>& bounds) {
    for (int slot = 0; slot < Slots; ++slot) {
      positions_[slot] = walk_.points[targets.first + min(32 * slot + threadIdx.x, targets.count - 1)].position;
      sums_[slot] = {0, 0, 0};
    }
    memory_.stack[0] = Siblings::of(0, 1);
    for (int height = 1; height > 0;) {
      const unsigned leaves = classify_nodes(height, bounds);
      // Once the stack is empty, the lists are emptied too.
      while (cells_ >= (height > 0 ? 32 : 1)) apply_cells();
      apply_leaves(leaves, height == 0);
    }
    for (int slot = 0; slot < Slots; ++slot) {
      const unsigned k = 32 * slot + threadIdx.x;
      if (k < targets.count) walk_.attractions.set(walk_.order[targets.first + k], sums_[slot]);
    }
    if (threadIdx.x == 0)
      cuda::add_to(walk_.counts, 1ULL * bodies_done_ * targets.count, 1ULL * cells_done_ * targets.count);
  }

 private:
  // Tests the children of up to four nodes. Returns the lanes whose `leaf_` must be opened.
  __device__ unsigned classify_nodes(int& height, const Bounds<T>& bounds) {
    __syncwarp();
    const int taken = height > WarpMemory<T>::wide_pop_height ? 1 : min(height, 4);
    height -= taken;
    const int entry = static_cast<int>(threadIdx.x / 8);
    const Siblings siblings = memory_.stack[height + min(entry, taken - 1)];
    __syncwarp();
    const bool real = entry < taken && threadIdx.x % 8 < siblings.count();
    const std::uint32_t index = siblings.first() + (real ? threadIdx.x % 8 : 0);
    const Links<T> links = walk_.nodes[index].links;
    const PointMass<T> centre = walk_.nodes[index].multipole.centre;
    const bool open = real && must_open(links, centre.position, bounds);
    append(memory_.cells, cells_, real && !open, index);
    append(memory_.stack, height, open && !links.is_leaf(), links.children);
    leaf_ = links.bodies;
    return __ballot_sync(full_mask, open && links.is_leaf());
  }

  __device__ void apply_leaves(unsigned leaves, bool last) {
    while (leaves != 0 || (last && bodies_ > 0)) {
      for (; leaves != 0 && bodies_ < 32; leaves &= leaves - 1) {
        const int lane = __ffs(static_cast<int>(leaves)) - 1;
        const std::uint32_t first = __shfl_sync(full_mask, leaf_.first, lane);
        const std::uint32_t count = __shfl_sync(full_mask, leaf_.count, lane);
        if (threadIdx.x < count) memory_.bodies[bodies_ + threadIdx.x] = first + threadIdx.x;
        bodies_ += static_cast<int>(count);
      }
      if (bodies_ >= 32 || last) apply_bodies();
    }
  }

  __device__ void apply_cells() {
    const int count = min(cells_, 32);
    cells_ -= count;
    cells_done_ += count;
    __syncwarp();
    memory_.staged_cells[threadIdx.x] = static_cast<int>(threadIdx.x) < count
                                            ? walk_.nodes[memory_.cells[cells_ + threadIdx.x]].multipole
                                            : Multipole<T>{};
    apply<4>(memory_.staged_cells, count);
  }

  __device__ void apply_bodies() {
    const int count = min(bodies_, 32);
    bodies_ -= count;
    bodies_done_ += count;
    __syncwarp();
    memory_.staged_bodies[threadIdx.x] = static_cast<int>(threadIdx.x) < count
                                             ? walk_.points[memory_.bodies[bodies_ + threadIdx.x]]
                                             : PointMass<T>{};
    apply<8>(memory_.staged_bodies, count);
  }

  // Past `count` the sources are massless, so the unrolled loop needs no remainder.
  template <int Unrolled, class Source>
  __device__ void apply(const Source* sources, int count) {
    __syncwarp();
#pragma unroll 1
    for (int k = 0; k < count; k += Unrolled) {
#pragma unroll
      for (int u = 0; u < Unrolled; ++u) {
        const Source source = sources[k + u];
#pragma unroll
        for (int slot = 0; slot < Slots; ++slot)
          sums_[slot] += Law::of(positions_[slot], source, walk_.softening_squared);
      }
    }
  }

  const Walk<T>& walk_;
  WarpMemory<T>& memory_;
  Vec3<T> positions_[Slots];
  Vec3<T> sums_[Slots];
  Range leaf_{};
  int cells_ = 0;  // entries in the interaction lists
  int bodies_ = 0;
  unsigned cells_done_ = 0;
  unsigned bodies_done_ = 0;
};

// A block is one warp, so that a slow group delays no other.
template <class T, class Law>
__global__ void __launch_bounds__(32) walk_kernel(const Walk<T> walk) {
  static_assert(group_size == 3 * 32 && leaf_size <= 32);
  __shared__ WarpMemory<T> memory;
  const Node<T>& group = walk.nodes[walk.groups[blockIdx.x]];
  const Range targets = group.links.bodies;
  const Bounds<T> bounds = group.bounds;
  if (targets.count > 64) {
    WarpWalker<T, Law, 3>(walk, memory).run(targets, bounds);
  } else if (targets.count > 32) {
    WarpWalker<T, Law, 2>(walk, memory).run(targets, bounds);
  } else {
    WarpWalker<T, Law, 1>(walk, memory).run(targets, bounds);
  }
}

}  // namespace motes::tree
