#pragma once

#include "sim/models/container/grid/law.hpp"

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

// The search compares positions that are quantised to a byte per axis, modulo a period of a few times the
// reach. A test then takes three instructions, and one load brings four candidates. It finds every neighbour,
// and about 8% more that are just out of reach.
template <class T>
struct Quantiser {
  static constexpr double steps_per_reach = 80;

  T period;
  T per_period;

  static Quantiser for_reach(double reach) {
    const T period = T(reach * 256 / steps_per_reach);
    return {period, 1 / period};
  }

  // Byte 1 is unused.
  [[nodiscard]] __device__ std::uint32_t of_candidate(const Vec3<T>& position) const {
    return byte_of(position.x, 0) | byte_of(position.y, 0) << 16U | byte_of(position.z, 0) << 24U;
  }

  // Whole words are subtracted. Byte 1 stops the borrow from x, and half a step centres the one from y.
  [[nodiscard]] __device__ std::uint32_t of_centre(const Vec3<T>& position) const {
    return byte_of(position.x, 0) | 1U << 8U | byte_of(position.y, 0) << 16U |
           byte_of(position.z, T(0.5)) << 24U;
  }

  // Appends a bit to `bits`: 1 if the candidate may be within reach.
  static __device__ std::uint32_t test(std::uint32_t bits, std::uint32_t centre, std::uint32_t candidate) {
    // The differences are out by less than 1, 1 and 1.5 steps, and byte 1 adds at most 1 to their squares.
    constexpr auto limit = static_cast<int>((steps_per_reach + 2.1) * (steps_per_reach + 2.1)) + 2;
    const auto apart = static_cast<int>(centre - candidate);
#if __CUDA_ARCH__ >= 610
    const int excess = __dp4a(apart, apart, -limit);
#else
    int excess = -limit;
    for (int shift = 0; shift < 32; shift += 8)
      excess += static_cast<std::int8_t>(apart >> shift) * static_cast<std::int8_t>(apart >> shift);
#endif
    return __funnelshift_l(static_cast<std::uint32_t>(excess), bits, 1);
  }

 private:
  // The fused multiply-add keeps the remainder precise, however far from the origin the point is.
  [[nodiscard]] __device__ std::uint32_t byte_of(T x, T bias) const {
    const T remainder = fma(-rint(x * per_period), period, x);
    return static_cast<std::uint32_t>(static_cast<int>(floor(remainder * per_period * 256 + bias))) & 255U;
  }
};

// Bit k stands for particle first + k.
struct alignas(8) NeighbourMask {
  std::uint32_t first;
  std::uint32_t bits;

  // The highest bit is the cheapest to find. If there is none, the result means nothing.
  __device__ std::uint32_t take_one() {
    const int bit = 31 - __clz(static_cast<int>(bits));
#if __CUDA_ARCH__ >= 700
    asm("szext.wrap.u32 %0, %0, %1;" : "+r"(bits) : "r"(bit));  // one instruction in place of three
#else
    bits &= ~(1U << (bit & 31));
#endif
    return first + bit;
  }

  __device__ NeighbourMask take_all() {
    const NeighbourMask all = *this;
    bits = 0;
    return all;
  }
};

// The threads that share one particle's neighbours. With few particles a GPU is short of threads, and a step
// lasts as long as one thread's loop, so four adjacent lanes then take every fourth candidate each.
struct Team {
  std::uint32_t size = 1;
  std::uint32_t rank = 0;

  [[nodiscard]] __device__ std::uint32_t share() const { return size == 1 ? ~0U : 0x11111111U << rank; }

  template <class Number>
  [[nodiscard]] __device__ Number sum(Number own) const {
    const unsigned lanes = 0xFU << (threadIdx.x & 28U);
    own += __shfl_xor_sync(lanes, own, 1);
    return own + __shfl_xor_sync(lanes, own, 2);
  }
};

// The masks of three rows of cells at one height, for up to 32 candidates of each.
struct Layer {
  NeighbourMask rows[3];

  [[nodiscard]] __device__ bool empty() const { return (rows[0].bits | rows[1].bits | rows[2].bits) == 0; }

  // Calls `visit(index, true)`. It takes two at a time, so that their loads overlap, and completes an odd
  // number with `visit(filler, false)`. Over more rows at once the lanes would drift apart and load from more
  // cache lines, and over fewer more of them would idle.
  template <class Visit>
  __device__ void for_each(const Team& team, std::uint32_t filler, const Visit& visit) const {
    NeighbourMask now{rows[0].first, rows[0].bits & team.share()};
    NeighbourMask next{rows[1].first, rows[1].bits & team.share()};
    NeighbourMask last{rows[2].first, rows[2].bits & team.share()};
    if (next.bits == 0) next = last.take_all();
    const auto move_on = [&] {
      now = next;
      next = last.take_all();
    };
    if (now.bits == 0) move_on();
#pragma unroll 1
    while (now.bits != 0) {
      const std::uint32_t j = now.take_one();
      if (now.bits == 0) move_on();
      const bool has_second = now.bits != 0;
      const std::uint32_t second = now.take_one();
      if (now.bits == 0) move_on();
      visit(j, true);
      visit(has_second ? second : filler, has_second);
    }
  }
};

// A particle has three layers, and a fourth for the rest of any long rows. If it needs more, the second loop
// tests every candidate instead.
inline constexpr std::uint32_t max_layers = 4;
inline constexpr std::uint32_t max_masks = 3 * max_layers;

// Every particle's layers, for a second pass. The k-th masks of all particles are contiguous.
struct NeighbourLists {
  NeighbourMask* masks;
  std::uint8_t* counts;
  std::uint32_t stride;

  [[nodiscard]] __device__ Layer get(std::uint32_t i, std::uint32_t layer) const {
    const NeighbourMask* const first = masks + std::size_t{3 * layer} * stride + i;
    return {{first[0], first[stride], first[2 * stride]}};
  }

  __device__ void set(std::uint32_t i, std::uint32_t layer, const Layer& value) const {
    NeighbourMask* const first = masks + std::size_t{3 * layer} * stride + i;
    for (std::uint32_t k = 0; k < 3; ++k) first[k * stride] = value.rows[k];
  }
};

// The particles sorted by cell.
template <class T>
struct SortedPacks {
  Packed<T>* positions;  // position and radius
  Packed<T>* motions;    // velocity, and the pressure once it is known. Until then, the id
  std::uint32_t* ids;
  std::uint32_t* quantised;     // with padding that may be read
  const std::uint32_t* starts;  // each cell's first particle
  Quantiser<T> quantiser;

  static constexpr std::uint32_t none = 0xF0000000;

  [[nodiscard]] __device__ Particle<T> particle(std::uint32_t i) const {
    const Packed<T> place = positions[i];
    const Packed<T> motion = motions[i];
    return {place.vector, place.number, motion.vector, motion.number};
  }

  // Until a pressure is set. It saves loading `ids` beside the particle.
  [[nodiscard]] __device__ std::uint32_t id_beside(std::uint32_t i) const {
    const Packed<T> motion = motions[i];
    if constexpr (sizeof(T) == sizeof(float)) {
      return __float_as_uint(motion.number);
    } else {
      return static_cast<std::uint32_t>(motion.number);
    }
  }

  __device__ void set_pressure(std::uint32_t i, T value) const { motions[i].number = value; }

  // For a first pass whose law needs only distances: sums it, and lists the neighbours of particle i. Returns
  // how many it tested.
  template <class Pass>
  __device__ std::uint32_t sum_and_list(const Cells<T>& cells, const NeighbourLists& lists, std::uint32_t i,
                                        const Team& team, PairSum<Pass, T>& sum) const {
    std::uint32_t count = 3;
    float neighbours = 0;  // the integer units are the busier ones
    const std::uint32_t tested =
        search(cells, sum.self.position, i, [&](const Layer& layer, std::uint32_t slot) {
          if (slot == 3 && layer.empty()) return;
          count += slot == 3 ? 1 : 0;
          if (team.rank == 0) lists.set(i, slot, layer);
          layer.for_each(team, i, [&](std::uint32_t j, bool real) {
            const Packed<T> other = positions[j];
            const Vec3<T> apart = sum.self.position - other.vector;
            const T squared = dot(apart, apart);
            const bool near = real && squared < cells.reach_squared;
            const T more = sum.sum.x + sum.pass.pair(sum.self, sum.self, apart, squared).x;
            sum.sum.x = near ? more : sum.sum.x;
            neighbours = near ? neighbours + 1 : neighbours;
          });
        });
    sum.neighbours = static_cast<std::uint32_t>(neighbours);
    if (team.rank == 0) {
      lists.counts[i] = static_cast<std::uint8_t>(min(count, max_layers + 1));
      sum.visit(i, sum.self);
    }
    return tested;
  }

  // For a second pass. It does not count the neighbours.
  template <class Pass>
  __device__ void sum_listed(const Cells<T>& cells, const NeighbourLists& lists, std::uint32_t i,
                             const Team& team, PairSum<Pass, T>& sum) const {
    const std::uint32_t count = lists.counts[i];
    if (count > max_layers) {
      visit_all(cells, sum.self.position, none, team, sum);
      return;
    }
#pragma unroll 1
    for (std::uint32_t slot = 0; slot < count; ++slot) {
      lists.get(i, slot).for_each(team, i, [&](std::uint32_t j, bool /*real*/) {
        const Particle<T> other = particle(j);
        const Vec3<T> apart = sum.self.position - other.position;
        // The law is zero at the reach, and for a particle with itself. That spares a branch.
        sum.sum += sum.pass.pair(sum.self, other, apart, min(dot(apart, apart), cells.reach_squared));
      });
    }
  }

  // Calls `visitor.visit(index, particle)` for those within reach of a point, except `skipped`. Returns how
  // many it tested.
  template <class Visitor>
  __device__ std::uint32_t for_neighbours(const Cells<T>& cells, const Vec3<T>& point, Visitor& visitor,
                                          std::uint32_t skipped = none, const Team& team = {}) const {
    NeighbourMask masks[max_masks];
    std::uint32_t count = 0;
    const std::uint32_t tested = search(cells, point, skipped, [&](const Layer& layer, std::uint32_t /*slot*/) {
#pragma unroll
      for (NeighbourMask mask : layer.rows) {
        mask.bits &= team.share();
        if (mask.bits != 0) masks[min(count++, max_masks - 1)] = mask;
      }
    });
    if ((team.size == 1 ? count : team.sum(count > max_masks ? count : 0)) > max_masks) {
      visit_all(cells, point, skipped, team, visitor);
      return tested;
    }
    NeighbourMask now{0, 0};
#pragma unroll 1
    for (std::uint32_t k = 0; now.bits != 0 || k < count;) {
      if (now.bits == 0) now = masks[k++];
      visit_if_near(cells, point, now.take_one(), visitor);
    }
    return tested;
  }

  // The same without masks, for a point whose neighbours have overflowed some list.
  template <class Visitor>
  __device__ void visit_all(const Cells<T>& cells, const Vec3<T>& point, std::uint32_t skipped,
                            const Team& team, Visitor& visitor) const {
    const Vec3<T> place = cells.place_of(point);
#pragma unroll 1
    for (int k = 0; k < 9; ++k) {
      const Run row = cells.row(place, k / 3 - 1, k % 3 - 1);
#pragma unroll 1
      for (std::uint32_t j = starts[row.begin] + team.rank; j < starts[row.end]; j += team.size) {
        if (j != skipped) visit_if_near(cells, point, j, visitor);
      }
    }
  }

  // Calls `note(layer, slot)`. The slot is 0 to 2 for a height's first layer, and 3 for any more. `skipped` is
  // none, or the particle at that point. The rows are those of Cells::row, which would take twice the
  // instructions.
  template <class Note>
  __device__ std::uint32_t search(const Cells<T>& cells, const Vec3<T>& point, std::uint32_t skipped,
                                  const Note& note) const {
    const Vec3<T> place = cells.place_of(point);
    const Vec3<int> cell = cast<int>(place);
    const Vec3<T> inside = place - cast<T>(cell);
    const auto squared_gap = [](bool exists, T gap) { return exists ? gap * gap : T(1e30); };
    const T across[3]{squared_gap(cell.y > 0, inside.y), 0,
                      squared_gap(cell.y + 1 < cells.size.y, 1 - inside.y)};
    const T above = squared_gap(cell.z + 1 < cells.size.z, 1 - inside.z);
    T gap_up = squared_gap(cell.z > 0, inside.z);
    int first_cell = ((cell.z - 1) * cells.size.y + cell.y - 1) * cells.size.x;
    const std::uint32_t centre = quantiser.of_centre(point);
    std::uint32_t tested = 0;
#pragma unroll 1
    for (std::uint32_t height = 0; height < 3; ++height) {
      Run rows[3]{};
#pragma unroll
      for (int k = 0; k < 3; ++k) {
        const T remaining = cells.reach_in_rows * cells.reach_in_rows - gap_up - across[k];
        const T half = cells.slices * quick_sqrt(remaining);
        const std::uint32_t* const row = starts + (first_cell + k * cells.size.x);
        const int begin = max(static_cast<int>(place.x - half), 0);
        const int last = min(static_cast<int>(place.x + half), cells.size.x - 1);
        if (remaining > 0) rows[k] = {row[begin], row[last + 1]};
        tested += rows[k].end - rows[k].begin;
      }
      gap_up = height == 0 ? 0 : above;
      first_cell += cells.size.y * cells.size.x;
      std::uint32_t slot = height;
#pragma unroll 1
      do {
        Layer layer = test(centre, rows);
        layer.rows[1].bits &= ~__funnelshift_lc(0, 1, skipped - layer.rows[1].first);
        note(layer, slot);
        slot = 3;
      } while (rows[0].begin < rows[0].end || rows[1].begin < rows[1].end || rows[2].begin < rows[2].end);
    }
    return tested;
  }

 private:
  // Takes up to 32 candidates from the start of each row. The loop has no branch and no remainder: it tests
  // aligned groups of four, as many as the longest row needs, and the surplus bits are cleared afterwards.
  __device__ Layer test(std::uint32_t centre, Run (&rows)[3]) const {
    Layer layer;
    std::uint32_t longest = 0;
#pragma unroll
    for (int k = 0; k < 3; ++k) {
      layer.rows[k] = {rows[k].begin & ~3U, 0};
      longest = max(longest, rows[k].end - layer.rows[k].first);
    }
#pragma unroll
    for (std::uint32_t group = 8; group-- > 0;) {
      if (4 * group >= longest) continue;
#pragma unroll
      for (NeighbourMask& mask : layer.rows) {
        const uint4 four = reinterpret_cast<const uint4*>(quantised + mask.first)[group];
        for (const std::uint32_t candidate : {four.w, four.z, four.y, four.x})
          mask.bits = Quantiser<T>::test(mask.bits, centre, candidate);
      }
    }
#pragma unroll
    for (int k = 0; k < 3; ++k) {
      NeighbourMask& mask = layer.rows[k];
      mask.bits &= __funnelshift_lc(~0U, 0, rows[k].end - mask.first) & ~0U << rows[k].begin % 4;
      rows[k].begin = min(mask.first + 32, rows[k].end);
    }
    return layer;
  }

  template <class Visitor>
  __device__ void visit_if_near(const Cells<T>& cells, const Vec3<T>& point, std::uint32_t j,
                                Visitor& visitor) const {
    const Particle<T> other = particle(j);
    const Vec3<T> apart = point - other.position;
    if (dot(apart, apart) < cells.reach_squared) visitor.visit(j, other);
  }
};

}  // namespace motes::grid
