#pragma once

#include "sim/models/grid/law.hpp"

// The neighbour search on the GPU. A warp's lanes find their neighbours at different candidates, so evaluating
// a force law during the search leaves most lanes idle. The search therefore only notes them, as bit masks, and
// a second loop visits them with nearly every lane busy.
namespace motes::grid {

// Four numbers, aligned for one vector load.
template <class T>
struct alignas(4 * sizeof(T)) Packed {
  Vec3<T> vector;
  T number;
};

// Bit k stands for particle first + k.
struct alignas(8) NeighbourMask {
  std::uint32_t first;
  std::uint32_t bits;
};

// One particle's masks, `stride` apart and ended by an empty one. A row of cells usually takes one mask.
struct NeighbourList {
  static constexpr std::uint32_t capacity = 11;
  static constexpr std::uint32_t size = capacity + 1;
  static constexpr std::uint32_t overflowed = 0xFFFFFFFF;  // in the first mask: the search must be repeated

  NeighbourMask* masks;
  std::size_t stride;

  __device__ NeighbourMask& operator[](std::uint32_t k) const { return masks[k * stride]; }
};

struct NoVisitor {
  template <class T>
  __device__ void visit(std::uint32_t /*index*/, const Particle<T>& /*other*/) {}
};

// The particles sorted by cell. For a candidate beyond the reach, only `positions` is loaded.
template <class T>
struct SortedPacks {
  Packed<T>* positions;  // position and radius
  Packed<T>* motions;    // velocity and pressure
  std::uint32_t* ids;
  const std::uint32_t* starts;  // each cell's first particle

  [[nodiscard]] __device__ Particle<T> particle(std::uint32_t i) const { return with(positions[i], i); }

  // Visits the neighbours of a point as it finds them, and notes them in `list`. Returns how many it tested.
  template <class Visitor>
  __device__ std::uint32_t search(const Cells<T>& cells, const Vec3<T>& point, const NeighbourList& list,
                                  Visitor& visitor) const {
    const Vec3<T> place = cells.place_of(point);
    std::uint32_t tested = 0;
    std::uint32_t listed = 0;
#pragma unroll 1
    for (int up = -1; up <= 1; ++up) {
      Run rows[3];
#pragma unroll
      for (int k = 0; k < 3; ++k) {
        const Run row = cells.row(place, up, k - 1);
        rows[k] = {starts[row.begin], starts[row.end]};
      }
#pragma unroll
      for (const Run row : rows) {
        tested += row.end - row.begin;
#pragma unroll 1
        for (std::uint32_t first = row.begin; first < row.end; first += 32) {
          const std::uint32_t bits = test(cells, point, first, min(row.end - first, 32U), visitor);
          if (bits != 0) list[min(listed++, NeighbourList::capacity)] = {first, bits};
        }
      }
    }
    const bool fits = listed <= NeighbourList::capacity;
    list[fits ? listed : 0] = {fits ? 0 : NeighbourList::overflowed, 0};
    return tested;
  }

  // Visits the neighbours that `search` noted, in the same order.
  template <class Visitor>
  __device__ void visit_listed(const Cells<T>& cells, const Vec3<T>& point, const NeighbourList& list,
                               Visitor& visitor) const {
    NeighbourMask mask = list[0];
    if (mask.first == NeighbourList::overflowed) {
      visit_all(cells, point, visitor);
      return;
    }
    NeighbourMask next = list[1];  // loaded well before it is needed
#pragma unroll 1
    for (std::uint32_t k = 2; mask.bits != 0;) {
      const std::uint32_t j = mask.first + __ffs(static_cast<int>(mask.bits)) - 1;
      const Particle<T> other = particle(j);
      mask.bits &= mask.bits - 1;
      if (mask.bits == 0) {
        mask = next;
        if (next.bits != 0) next = list[k++];
      }
      visitor.visit(j, other);
    }
  }

  // Calls `visitor.visit(index, particle)` for those within reach of a point. Returns how many it tested.
  template <class Visitor>
  __device__ std::uint32_t for_neighbours(const Cells<T>& cells, const Vec3<T>& point, Visitor& visitor) const {
    NeighbourMask masks[NeighbourList::size];
    NoVisitor none;
    const std::uint32_t tested = search(cells, point, {masks, 1}, none);
    visit_listed(cells, point, {masks, 1}, visitor);
    return tested;
  }

 private:
  [[nodiscard]] __device__ Particle<T> with(const Packed<T>& place, std::uint32_t i) const {
    const Packed<T> motion = motions[i];
    return {place.vector, place.number, motion.vector, motion.number};
  }

  template <class Visitor>
  __device__ std::uint32_t test(const Cells<T>& cells, const Vec3<T>& point, std::uint32_t first,
                                std::uint32_t count, Visitor& visitor) const {
    std::uint32_t bits = 0;
#pragma unroll 2
    for (std::uint32_t k = 0; k < count; ++k) {
      const Packed<T> other = positions[first + k];
      const Vec3<T> apart = point - other.vector;
      if (!(dot(apart, apart) < cells.reach_squared)) continue;
      bits |= 1U << k;
      visitor.visit(first + k, with(other, first + k));
    }
    return bits;
  }

  template <class Visitor>
  __device__ void visit_all(const Cells<T>& cells, const Vec3<T>& point, Visitor& visitor) const {
    const Vec3<T> place = cells.place_of(point);
#pragma unroll 1
    for (int k = 0; k < 9; ++k) {
      const Run row = cells.row(place, k / 3 - 1, k % 3 - 1);
#pragma unroll 1
      for (std::uint32_t j = starts[row.begin]; j < starts[row.end]; ++j) test(cells, point, j, 1, visitor);
    }
  }
};

}  // namespace motes::grid
