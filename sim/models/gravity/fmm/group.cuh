#pragma once

#include "sim/models/gravity/fmm/law.hpp"
#include "sim/models/gravity/tree/scheduler.cuh"

namespace motes::fmm {

// The sum over a warp, in every lane and in a fixed order.
template <class T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(tree::full_mask, value, distance);
  return value;
}

// The walk for one group, by one warp. Near sources go to tree::WarpSums, with a body per lane. Sources for the
// local expansion are listed, and expanded together with a source per lane, so that the expansion's terms hold
// no registers during the rest.
template <class T>
struct GroupWalker {
  static constexpr int max_accepted = 384;
  static constexpr bool shares_take_turns = false;  // they divide the parent's list instead
  static constexpr int resident_warps = sizeof(T) == sizeof(float) ? 24 : 12;  // per multiprocessor

  struct Memory : tree::WarpMemory<T> {
    std::uint32_t accepted[max_accepted];
  };

  DualWalk<T> walk;

  Vec3Array<T>& sums() { return walk.tree.sums; }

  __device__ void walk_part(tree::Cursor& cursor, tree::Share share, Memory& memory, unsigned max_work,
                            tree::Interactions* counts) const {
    const Target<T> target = walk.target(cursor.group);
    const std::uint32_t inherited =
        (target.parent->undecided_count + share.count - 1 - share.index) / share.count;
    tree::WarpSums<T, tree::Attraction> sums(walk.tree, memory, target.bodies, share);
    int accepted = 0;
    for (bool last = false; !last;) {
      const auto [index, real] = next_nodes(cursor, memory, *target.parent, inherited, share);
      const Source<T> source = walk.source(index);
      const Action action = real ? walk.for_group(target, source) : Action::ignore;
      tree::append(memory.stack, cursor.height, action == Action::open, source.links.children);
      tree::append(memory.accepted, accepted, action == Action::expand, index);
      last = (cursor.height == 0 && cursor.taken >= inherited) || sums.work() >= max_work ||
             accepted > max_accepted - 32;
      sums.add_cells(action == Action::use_multipole, index, last);
      sums.add_leaves(action == Action::use_bodies, source.links.bodies, last);
    }
    sums.add_field(expand(target, !cursor.resumes && share.index == 0, memory.accepted, accepted));
    sums.finish(!cursor.resumes, counts);
    if (threadIdx.x == 0) atomicAdd(&counts->between_cells, static_cast<unsigned long long>(accepted));
    cursor.resumes = cursor.height > 0 || cursor.taken < inherited;
  }

 private:
  // From the stack if it can fill the warp, and otherwise from the parent's list.
  static __device__ tree::LaneNode next_nodes(tree::Cursor& cursor, const Memory& memory,
                                              const Branch<T>& parent, std::uint32_t inherited,
                                              tree::Share share) {
    if (cursor.height >= 4 || (cursor.height > 0 && cursor.taken >= inherited))
      return tree::pop_nodes(memory.stack, cursor.height);
    const std::uint32_t k = cursor.taken + threadIdx.x;
    cursor.taken += 32;
    return {k < inherited ? parent.undecided[k * share.count + share.index] : 0, k < inherited};
  }

  __device__ FarField<T> expand(const Target<T>& target, bool inherits, const std::uint32_t* cells,
                                int count) const {
    Local<T> local;
    local.clear();
    if (inherits && threadIdx.x == 0) local = target.inherited();
    __syncwarp();
#pragma unroll 1
    for (int k = static_cast<int>(threadIdx.x); k < count; k += 32) {
      const Multipole<T> cell = walk.tree.nodes[cells[k]].multipole;
      local.add(cell, target.sphere, walk.tree.softening_squared);
    }
    __syncwarp();
#pragma unroll
    for (T& term : local.terms) term = warp_sum(term);
    return {local, target.sphere.centre, target.sphere.inverse_radius()};
  }
};

}  // namespace motes::fmm
