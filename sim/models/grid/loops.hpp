#pragma once

#include <algorithm>
#include <utility>

#include "sim/core/lanes.hpp"
#include "sim/models/grid/law.hpp"

// The CPU's loops over neighbours. Both add a particle's neighbours in the order of their indices.
namespace motes::grid {

// The particles sorted by cell, as a structure of arrays.
template <class T>
struct SortedArrays {
  Vec3Array<T> position;
  T* radius;
  Vec3Array<T> velocity;
  T* pressure;
  std::uint32_t* ids;
  const std::uint32_t* starts;  // each cell's first particle

  template <class Lanes>
  [[nodiscard]] MOTES_HD Particle<typename Lanes::Number> at(std::int64_t i) const {
    return {load<Lanes>(position, i), Lanes::load(radius + i), load<Lanes>(velocity, i),
            Lanes::load(pressure + i)};
  }

  template <class N = T>
  [[nodiscard]] MOTES_HD Particle<N> particle(std::uint32_t i) const {
    return {cast<N>(position.get(i)), N(radius[i]), cast<N>(velocity.get(i)), N(pressure[i])};
  }

  // Calls `visitor.visit(index, particle)` for those within reach of a point. Returns how many it tested.
  template <class Visitor>
  MOTES_HD std::uint32_t for_neighbours(const Cells<T>& cells, const Vec3<T>& point, Visitor& visitor) const {
    // Look up all nine rows first, so that the loads overlap instead of each following a mispredicted loop
    // exit.
    Run rows[9];
    const Vec3<T> place = cells.place_of(point);
    MOTES_UNROLL(9)
    for (int k = 0; k < 9; ++k) {
      const Run row = cells.row(place, k / 3 - 1, k % 3 - 1);
      rows[k] = {starts[row.begin], starts[row.end]};
    }
    // Whether a candidate is within reach is unpredictable, so they are first listed without a branch.
    constexpr std::uint32_t capacity = 96;
    std::uint32_t list[capacity];
    std::uint32_t listed = 0;
    std::uint32_t tested = 0;
    for (const Run row : rows) {
      tested += row.end - row.begin;
      for (std::uint32_t j = row.begin; j < row.end; ++j) {
        const Vec3<T> apart = point - position.get(j);
        list[listed] = j;
        listed += dot(apart, apart) < cells.reach_squared ? 1 : 0;
        if (listed == capacity) visit_listed(list, std::exchange(listed, 0), visitor);
      }
    }
    visit_listed(list, listed, visitor);
    return tested;
  }

 private:
  template <class Visitor>
  MOTES_HD void visit_listed(const std::uint32_t* list, std::uint32_t count, Visitor& visitor) const {
    for (std::uint32_t k = 0; k < count; ++k) visitor.visit(list[k], particle(list[k]));
  }
};

template <class Pass, class T>
struct Piece {
  using Element = T;

  Pass pass;
  const Params<T>* params;
  SortedArrays<T> sorted;
  Results<T> results;
  Run particles;

  MOTES_HD void conclude(std::uint32_t i, const Vec3<T>& sum, std::uint32_t neighbours) const {
    const Particle<T> own = sorted.particle(i);
    const Vec3<T> result = pass.conclude(*params, own, sum);
    if constexpr (Pass::gives == Result::pressure) {
      sorted.pressure[i] = result.x;
    } else {
      results.acceleration.set(i, result);
      results.densities[i] = to_byte(pass.density(own, neighbours));
    }
  }
};

struct PairCounts {
  std::uint64_t tested = 0;
  std::uint64_t within_reach = 0;
};

template <class Pass, class T>
MOTES_HD PairCounts sum_piece(const Piece<Pass, T> piece) {
  const Cells<T> cells = piece.params->cells;
  PairCounts counts;
  for (std::uint32_t i = piece.particles.begin; i < piece.particles.end; ++i) {
    PairSum<Pass, T> sum{piece.pass, piece.sorted.particle(i)};
    counts.tested += piece.sorted.for_neighbours(cells, sum.self.position, sum);
    counts.within_reach += sum.neighbours;
    piece.conclude(i, sum.sum, sum.neighbours);
  }
  return counts;
}

// The sums of a block of consecutive particles in one row of cells, with one particle per SIMD lane. They share
// most of their candidates, so each candidate is broadcast to all lanes, and nothing needs gathering.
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

  // A force law costs far more than a test, so the candidates that any lane reaches are listed first.
  MOTES_HD void add_row(Run row, std::uint32_t* list) {
    for (std::uint32_t j = row.begin; j < row.end; ++j) {
      if constexpr (Pass::gives == Result::pressure) {
        add(j);
      } else {
        const Vec3<N> apart = self_.position - cast<N>(piece_->sorted.position.get(j));
        list[listed_] = j;
        listed_ += Lanes::any(dot(apart, apart) < reach_squared_) ? 1 : 0;
        if (listed_ == capacity) add_listed(list);
      }
    }
  }

  // Returns the number of pairs within reach.
  MOTES_HD std::uint64_t conclude(const std::uint32_t* list) {
    add_listed(list);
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

  static constexpr std::uint32_t capacity = 512;

 private:
  MOTES_HD void add(std::uint32_t j) {
    const Particle<N> other = piece_->sorted.template particle<N>(j);
    const Vec3<N> apart = self_.position - other.position;
    const N distance_squared = dot(apart, apart);
    const auto near = distance_squared < reach_squared_;
    const Vec3<N> more = sum_ + piece_->pass.pair(self_, other, apart, distance_squared);
    sum_.x = select(near, more.x, sum_.x);
    if constexpr (Pass::gives == Result::acceleration) {
      sum_.y = select(near, more.y, sum_.y);
      sum_.z = select(near, more.z, sum_.z);
    }
    neighbours_ = select(near, neighbours_ + N(1), neighbours_);
  }

  MOTES_HD void add_listed(const std::uint32_t* list) {
    for (std::uint32_t k = 0; k < listed_; ++k) add(list[k]);
    listed_ = 0;
  }

  Particle<N> self_;
  N reach_squared_;  // negative in the lanes past the block's end
  Vec3<N> sum_{N(0), N(0), N(0)};
  N neighbours_{0};
  const Piece<Pass, T>* piece_;
  Run block_;
  std::uint32_t listed_ = 0;
};

template <class Lanes, class Pass, class T>
MOTES_HD PairCounts sum_piece_in_blocks(const Piece<Pass, T> piece) {
  using Sum = BlockSum<Lanes, Pass, T>;
  const Cells<T> cells = piece.params->cells;
  const SortedArrays<T>& sorted = piece.sorted;
  const T margin = cells.slices * cells.reach_in_rows;
  std::uint32_t list[Sum::capacity];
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

    Sum sum(piece, block);
    for (int k = 0; k < 9; ++k) {
      const int y = cell.y + k % 3 - 1;
      const int z = cell.z + k / 3 - 1;
      if (y < 0 || y >= cells.size.y || z < 0 || z >= cells.size.z) continue;
      const int start = (z * cells.size.y + y) * cells.size.x;
      const Run row{sorted.starts[start + first], sorted.starts[start + last + 1]};
      counts.tested += std::uint64_t{row.end - row.begin} * (block.end - block.begin);
      sum.add_row(row, list);
    }
    counts.within_reach += sum.conclude(list);
  }
  return counts;
}

}  // namespace motes::grid
