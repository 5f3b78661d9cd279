#pragma once

#include <algorithm>
#include <span>

#include "sim/models/grid/loops.hpp"

// The SIMD loop over neighbours. A block is up to a vector's width of consecutive particles in one row of
// cells, one per lane. They share most of their candidates, so each candidate is broadcast to all lanes, and
// nothing is gathered. As in the scalar loop, a particle's neighbours are added in the order of their indices.
namespace motes::grid {

template <class Lanes, class Pass, class T>
class BlockSum {
 public:
  using N = typename Lanes::Number;

  MOTES_HD BlockSum(const Piece<Pass, T>& piece, Run block)
      : self_(piece.sorted.template at<Lanes>(block.begin)),
        reach_squared_(select(Lanes::in_first(block.end - block.begin, N(0) < N(1)),
                              N(piece.params->cells.reach_squared), N(-1))),
        piece_(&piece),
        block_(block) {}

  MOTES_HD void add_rows(std::span<const Run> rows) {
    if constexpr (Pass::gives == Result::pressure) {
      for (const Run row : rows) {
        for (std::uint32_t j = row.begin; j < row.end; ++j)
          add(piece_->sorted.template particle<N>(j), reach_squared_);
      }
    } else if constexpr (Pass::has_few_neighbours) {
      add_by_lane(rows);
    } else {
      add_reached(rows);
    }
  }

  // Returns the number of pairs within reach.
  [[nodiscard]] MOTES_HD std::uint64_t conclude() const {
    T values[4][Lanes::width];
    const Vec3Array<T> sums{values[0], values[1], values[2]};
    store<Lanes>(sum_, sums, 0);
    Lanes::store(neighbours_, values[3]);
    std::uint64_t pairs = 0;
    for (std::uint32_t lane = 0; lane < block_.end - block_.begin; ++lane) {
      const auto neighbours = static_cast<std::uint32_t>(values[3][lane]);
      piece_->conclude(block_.begin + lane, sums.get(lane), neighbours);
      pairs += neighbours;
    }
    return pairs;
  }

 private:
  [[nodiscard]] MOTES_HD auto reaches(std::uint32_t j) const {
    const Vec3<N> apart = self_.position - cast<N>(piece_->sorted.position.get(j));
    return dot(apart, apart) < reach_squared_;
  }

  // A force law costs far more than a test, so the candidates that any lane reaches are listed first.
  MOTES_HD void add_reached(std::span<const Run> rows) {
    constexpr std::uint32_t at_once = 128;
    std::uint32_t list[5 * at_once];
    std::uint32_t listed = 0;
    for (const Run row : rows) {
      for (std::uint32_t first = row.begin; first < row.end; first += at_once) {
        for (std::uint32_t j = first, end = std::min(first + at_once, row.end); j < end; ++j) {
          list[listed] = j;
          listed += Lanes::any(reaches(j)) ? 1 : 0;
        }
        if (listed > 4 * at_once) add_listed(list, std::exchange(listed, 0));
      }
    }
    add_listed(list, listed);
  }

  MOTES_HD void add_listed(const std::uint32_t* list, std::uint32_t count) {
    for (std::uint32_t k = 0; k < count; ++k) add(piece_->sorted.template particle<N>(list[k]), reach_squared_);
  }

  // Where a candidate is within reach of only a lane or two, each lane picks its own neighbours instead.
  MOTES_HD void add_by_lane(std::span<const Run> rows) {
    constexpr std::uint32_t window = 2 * Lanes::width;
    const SortedArrays<T>& sorted = piece_->sorted;
    Picked picked[24 + window];
    std::uint32_t count = 0;
    for (const Run row : rows) {
      for (std::uint32_t first = row.begin; first < row.end; first += window) {
        typename Lanes::Sets sets;
        for (std::uint32_t j = first; j < std::min(first + window, row.end); ++j) sets.offer(reaches(j));
        while (sets.any()) {
          const auto choice = sets.take_lowest();
          picked[count++] = {{pick(choice, sorted.position, first), choice.of(sorted.radius + first),
                              pick(choice, sorted.velocity, first), N(0)},
                             select(choice.exists, reach_squared_, N(-1))};
        }
        if (count > 24) add_picked(picked, std::exchange(count, 0));
      }
    }
    add_picked(picked, count);
  }

  struct Picked {
    Particle<N> other;
    N reach_squared;
  };

  template <class Choice>
  static MOTES_HD Vec3<N> pick(const Choice& choice, const Vec3Array<T>& array, std::uint32_t first) {
    return {choice.of(array.x + first), choice.of(array.y + first), choice.of(array.z + first)};
  }

  MOTES_HD void add_picked(const Picked* picked, std::uint32_t count) {
    for (std::uint32_t k = 0; k < count; ++k) add(picked[k].other, picked[k].reach_squared);
  }

  MOTES_HD void add(const Particle<N>& other, N reach_squared) {
    const Vec3<N> apart = self_.position - other.position;
    const N distance_squared = dot(apart, apart);
    const auto near = distance_squared < reach_squared;
    const Vec3<N> more = sum_ + piece_->pass.pair(self_, other, apart, distance_squared);
    sum_.x = select(near, more.x, sum_.x);
    if constexpr (Pass::gives == Result::acceleration) {
      sum_.y = select(near, more.y, sum_.y);
      sum_.z = select(near, more.z, sum_.z);
    }
    neighbours_ = neighbours_ + select(near, N(1), N(0));
  }

  Particle<N> self_;
  N reach_squared_;  // negative in the lanes past the block's end
  Vec3<N> sum_{N(0), N(0), N(0)};
  N neighbours_{0};
  const Piece<Pass, T>* piece_;
  Run block_;
};

template <class Lanes, class Pass, class T>
MOTES_HD PairCounts sum_piece_in_blocks(const Piece<Pass, T> piece) {
  const Cells<T> cells = piece.params->cells;
  const SortedArrays<T>& sorted = piece.sorted;
  const T margin = cells.slices * cells.reach_in_rows;
  PairCounts counts;
  for (Run block{0, piece.particles.begin}; block.end < piece.particles.end;) {
    const Vec3<int> cell = cast<int>(cells.place_of(sorted.position.get(block.end)));
    const std::uint32_t row_end = sorted.starts[(cell.z * cells.size.y + cell.y + 1) * cells.size.x];
    block = {block.end, std::min({block.end + Lanes::width, row_end, piece.particles.end})};
    T low = sorted.position.x[block.begin];
    T high = low;
    for (std::uint32_t i = block.begin; i < block.end; ++i) {
      low = lesser(low, sorted.position.x[i]);
      high = greater(high, sorted.position.x[i]);
    }
    const int first = static_cast<int>(positive_part(cells.place_of({low, 0, 0}).x - margin));
    const int last = static_cast<int>(lesser(cells.place_of({high, 0, 0}).x + margin, T(cells.size.x - 1)));

    Run rows[9]{};
    for (int k = 0; k < 9; ++k) {
      const int y = cell.y + k % 3 - 1;
      const int z = cell.z + k / 3 - 1;
      if (y < 0 || y >= cells.size.y || z < 0 || z >= cells.size.z) continue;
      const int start = (z * cells.size.y + y) * cells.size.x;
      rows[k] = {sorted.starts[start + first], sorted.starts[start + last + 1]};
      counts.tested += std::uint64_t{rows[k].end - rows[k].begin} * (block.end - block.begin);
    }
    BlockSum<Lanes, Pass, T> sum(piece, block);
    sum.add_rows(rows);
    counts.within_reach += sum.conclude();
  }
  return counts;
}

}  // namespace motes::grid
