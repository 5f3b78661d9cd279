#pragma once

#include "sim/models/gravity/tree/scheduler.cuh"

namespace motes::tree {

// The Barnes-Hut traversal for one group, by one warp.
template <class T, class Law>
struct BarnesHutWalker {
  using Memory = WarpMemory<T>;
  static constexpr bool shares_take_turns = true;
  static constexpr int resident_warps = sizeof(T) == sizeof(float) ? 28 : 16;  // per multiprocessor

  Walk<T> walk;

  Vec3Array<T>& sums() { return walk.sums; }

  __device__ void walk_part(Cursor& cursor, Share share, Memory& memory, unsigned max_work,
                            Interactions* counts) const {
    const Bounds<T> bounds = walk.nodes[cursor.group].bounds;
    WarpSums<T, Law> sums(walk, memory, walk.nodes[cursor.group].links.bodies, share);
    if (!cursor.resumes) append(memory.stack, cursor.height, threadIdx.x == 0, Siblings::of(0, 1));
    for (bool last = false; !last;) {
      const auto [index, real] = pop_nodes(memory.stack, cursor.height);
      const Links<T> links = walk.nodes[index].links;
      const PointMass<T> centre = walk.nodes[index].multipole.centre;
      const bool open = real && must_open(links, centre.position, bounds);
      append(memory.stack, cursor.height, open && !links.is_leaf(), links.children);
      last = cursor.height == 0 || sums.work() >= max_work;
      sums.add_cells(real && !open, index, last);
      sums.add_leaves(open && links.is_leaf(), links.bodies, last);
    }
    sums.finish(!cursor.resumes, counts);
    cursor.resumes = cursor.height > 0;
  }
};

}  // namespace motes::tree
