#pragma once

#include "sim/models/gravity/tree/traversal.hpp"

// The parts of a traversal by one warp for one group. Its lanes test 32 nodes at once and append them to
// interaction lists. Whenever a list holds 32 sources, each lane applies them to its own one to three bodies.
namespace motes::tree {

inline constexpr unsigned full_mask = 0xFFFFFFFF;

// Popping four entries at a time can add 28 per level. Above this height only one is popped, which adds at most
// 7.
inline constexpr int wide_pop_height = 224;
inline constexpr int stack_size = wide_pop_height + 32 + 7 * max_levels;

template <class T>
struct WarpMemory {
  Siblings stack[stack_size];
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

// A lane's node. A lane that has none still gets an index that it may read.
struct LaneNode {
  std::uint32_t index;
  bool real;
};

// Gives the lanes the nodes of up to four entries of the stack.
__device__ inline LaneNode pop_nodes(const Siblings* stack, int& height) {
  __syncwarp();
  const int taken = height > wide_pop_height ? 1 : min(height, 4);
  height -= taken;
  const int entry = static_cast<int>(threadIdx.x / 8);
  const Siblings siblings = stack[height + min(entry, taken - 1)];
  __syncwarp();
  const bool real = entry < taken && threadIdx.x % 8 < siblings.count();
  return {siblings.first() + (real ? threadIdx.x % 8 : 0), real};
}

// With too few groups to fill the GPU, several warps take each, and store their sums apart.
struct Share {
  std::uint32_t index;
  std::uint32_t count;   // a power of two
  std::uint32_t stride;  // between two shares' sums
  bool takes_turns;      // they all walk the tree alike, and apply the interaction lists in turn
};

// Every lane must call each function.
template <class T, class Law>
class WarpSums {
 public:
  __device__ WarpSums(const Walk<T>& walk, WarpMemory<T>& memory, Range targets, Share share)
      : walk_(walk), memory_(memory), targets_(targets), share_(share) {
    for (int slot = 0; slot < max_slots; ++slot) {
      positions_[slot] = walk.points[targets.first + min(32 * slot + threadIdx.x, targets.count - 1)].position;
      sums_[slot] = {0, 0, 0};
    }
  }

  // The multipoles of the lanes that want it. `last` empties the list.
  __device__ void add_cells(bool wants, std::uint32_t index, bool last) {
    append(memory_.cells, cells_, wants, index);
    while (cells_ >= (last ? 1 : 32)) apply_cells();
  }

  // Likewise for the bodies of leaves.
  __device__ void add_leaves(bool wants, Range leaf, bool last) {
    for (unsigned lanes = __ballot_sync(full_mask, wants ? 1 : 0); lanes != 0 || (last && bodies_ > 0);) {
      for (; lanes != 0 && bodies_ < 32; lanes &= lanes - 1) {
        const int lane = __ffs(static_cast<int>(lanes)) - 1;
        const std::uint32_t first = __shfl_sync(full_mask, leaf.first, lane);
        const std::uint32_t count = __shfl_sync(full_mask, leaf.count, lane);
        if (threadIdx.x < count) memory_.bodies[bodies_ + threadIdx.x] = first + threadIdx.x;
        bodies_ += static_cast<int>(count);
      }
      if (bodies_ >= 32 || last) apply_bodies();
    }
  }

  // Adds `field.at(position)` to each body.
  template <class Field>
  __device__ void add_field(const Field& field) {
#pragma unroll
    for (unsigned slot = 0; slot < max_slots; ++slot) {
      if (32 * slot < targets_.count) sums_[slot] += field.at(positions_[slot]);
    }
  }

  // So far, per target, in units of the time that a source body takes.
  [[nodiscard]] __device__ unsigned work() const { return bodies_done_ + 3 * cells_done_; }

  // Stores the sums, or adds them to those of the group's earlier parts.
  __device__ void finish(bool first_part, Interactions* counts) const {
#pragma unroll
    for (unsigned slot = 0; slot < max_slots; ++slot) {
      const unsigned k = 32 * slot + threadIdx.x;
      if (k >= targets_.count) break;
      const std::uint32_t i = walk_.order[targets_.first + k] + share_.index * share_.stride;
      walk_.sums.set(i, first_part ? sums_[slot] : walk_.sums.get(i) + sums_[slot]);
    }
    if (threadIdx.x != 0 || (share_.takes_turns && share_.index != 0)) return;
    atomicAdd(&counts->with_bodies, 1ULL * bodies_done_ * targets_.count);
    atomicAdd(&counts->with_cells, 1ULL * cells_done_ * targets_.count);
  }

 private:
  static constexpr int max_slots = 3;
  static_assert(group_size == max_slots * 32 && leaf_size <= 32);

  [[nodiscard]] __device__ bool has_turn(unsigned done) const {
    return !share_.takes_turns || ((done + 31) / 32 & (share_.count - 1)) == share_.index;
  }

  __device__ void apply_cells() {
    const int count = min(cells_, 32);
    cells_ -= count;
    cells_done_ += count;
    __syncwarp();
    if (!has_turn(cells_done_)) return;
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
    if (!has_turn(bodies_done_)) return;
    memory_.staged_bodies[threadIdx.x] = static_cast<int>(threadIdx.x) < count
                                             ? walk_.points[memory_.bodies[bodies_ + threadIdx.x]]
                                             : PointMass<T>{};
    apply<8>(memory_.staged_bodies, count);
  }

  template <int Unrolled, class Source>
  __device__ void apply(const Source* sources, int count) {
    __syncwarp();
    if (targets_.count > 64) {
      apply_to<3, Unrolled>(sources, count);
    } else if (targets_.count > 32) {
      apply_to<2, Unrolled>(sources, count);
    } else {
      apply_to<1, Unrolled>(sources, count);
    }
  }

  // Past `count` the sources are massless, so the unrolled loop needs no remainder.
  template <int Slots, int Unrolled, class Source>
  __device__ void apply_to(const Source* sources, int count) {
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
  Range targets_;
  Share share_;
  Vec3<T> positions_[max_slots];
  Vec3<T> sums_[max_slots];
  int cells_ = 0;  // entries in the interaction lists
  int bodies_ = 0;
  unsigned cells_done_ = 0;
  unsigned bodies_done_ = 0;
};

}  // namespace motes::tree
