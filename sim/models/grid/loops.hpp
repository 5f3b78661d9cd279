#pragma once

#include "sim/core/lanes.hpp"
#include "sim/models/grid/law.hpp"

namespace motes::grid {

// The particles sorted by cell, as a structure of arrays.
template <class T>
struct SortedArrays {
  Vec3Array<T> position;
  T* radius;
  Vec3Array<T> velocity;
  T* pressure;

  template <class Lanes>
  [[nodiscard]] MOTES_HD Particle<typename Lanes::Number> at(std::int64_t i) const {
    return {load<Lanes>(position, i), Lanes::load(radius + i), load<Lanes>(velocity, i),
            Lanes::load(pressure + i)};
  }

  template <class Lanes>
  [[nodiscard]] MOTES_HD Particle<typename Lanes::Number> gather(const std::uint32_t* list) const {
    return {{Lanes::gather(position.x, list), Lanes::gather(position.y, list), Lanes::gather(position.z, list)},
            Lanes::gather(radius, list),
            {Lanes::gather(velocity.x, list), Lanes::gather(velocity.y, list), Lanes::gather(velocity.z, list)},
            Lanes::gather(pressure, list)};
  }
};

template <class Pass, class T>
struct Piece {
  using Element = T;

  Pass pass;
  const Params<T>* params;
  SortedArrays<T> sorted;
  const std::uint32_t* starts;  // each cell's first particle
  Vec3Array<T> acceleration;
  std::uint8_t* densities;
  Run particles;
};

struct PairCounts {
  std::uint64_t tested = 0;
  std::uint64_t within_reach = 0;
};

// One particle's sum over its neighbours, with one neighbour per SIMD lane. Most candidates are out of reach,
// so a force pass first compacts the rest into a list, and the expensive force law then runs on full vectors.
template <class Lanes, class Pass, class T>
class NeighbourSum {
 public:
  using N = typename Lanes::Number;

  static constexpr std::uint32_t max_listed = 96;  // the list needs room for two more vectors

  MOTES_HD NeighbourSum(const Piece<Pass, T>& piece, const Particle<T>& own, std::uint32_t index,
                        std::uint32_t* list)
      : self_{cast<N>(own.position), N(own.radius), cast<N>(own.velocity), N(own.pressure)},
        piece_(&piece),
        index_(index),
        list_(list) {}

  MOTES_HD void add_row(Run row, N reach_squared, PairCounts& counts) {
    counts.tested += row.end - row.begin;
    for (std::uint32_t j = row.begin; j < row.end; j += Lanes::width) {
      const Vec3<N> apart = self_.position - load<Lanes>(piece_->sorted.position, j);
      const auto near = Lanes::in_first(row.end - j, dot(apart, apart) < reach_squared);
      counts.within_reach += Lanes::count(near);
      if constexpr (Pass::gives == Result::acceleration) {
        listed_ += Lanes::list(near, j, list_ + listed_);
        if (listed_ >= max_listed) add_listed();
      } else if (Lanes::width > 1 || Lanes::any(near)) {
        add(near, piece_->sorted.template at<Lanes>(j));
      }
    }
  }

  MOTES_HD Vec3<T> total() {
    add_listed();
    return {Lanes::total(sum_.x), Lanes::total(sum_.y), Lanes::total(sum_.z)};
  }

 private:
  template <class Mask>
  MOTES_HD void add(Mask wanted, const Particle<N>& other) {
    const Vec3<N> apart = self_.position - other.position;
    const Vec3<N> more = sum_ + piece_->pass.pair(self_, other, apart, dot(apart, apart));
    sum_ = {select(wanted, more.x, sum_.x), select(wanted, more.y, sum_.y), select(wanted, more.z, sum_.z)};
  }

  MOTES_HD void add_listed() {
    for (std::uint32_t k = 0; k < Lanes::width; ++k) list_[listed_ + k] = index_;
    for (std::uint32_t k = 0; k < listed_; k += Lanes::width)
      add(Lanes::in_first(listed_ - k, N(0) < N(1)), piece_->sorted.template gather<Lanes>(list_ + k));
    listed_ = 0;
  }

  Particle<N> self_;
  Vec3<N> sum_{N(0), N(0), N(0)};
  const Piece<Pass, T>* piece_;
  std::uint32_t index_;
  std::uint32_t listed_ = 0;
  std::uint32_t* list_;
};

template <class Lanes, class Pass, class T>
MOTES_HD PairCounts sum_piece(const Piece<Pass, T> piece) {
  using Sum = NeighbourSum<Lanes, Pass, T>;
  const Cells<T> cells = piece.params->cells;
  std::uint32_t list[Sum::max_listed + 2 * Lanes::width];
  PairCounts counts;
  for (std::uint32_t i = piece.particles.begin; i < piece.particles.end; ++i) {
    const Particle<T> own = piece.sorted.template at<ScalarLanes<T>>(i);
    // Look up all nine rows first, so that the loads overlap instead of each following a mispredicted loop
    // exit.
    Run rows[9];
    const Vec3<T> place = cells.place_of(own.position);
    MOTES_UNROLL(9)
    for (int k = 0; k < 9; ++k) {
      const Run row = cells.row(place, k / 3 - 1, k % 3 - 1);
      rows[k] = {piece.starts[row.begin], piece.starts[row.end]};
    }
    Sum sum(piece, own, i, list);
    const std::uint64_t pairs_before = counts.within_reach;
    for (const Run row : rows) sum.add_row(row, typename Lanes::Number(cells.reach_squared), counts);
    const Vec3<T> result = piece.pass.conclude(*piece.params, own, sum.total());
    if constexpr (Pass::gives == Result::pressure) {
      piece.sorted.pressure[i] = result.x;
    } else {
      piece.acceleration.set(i, result);
      piece.densities[i] =
          to_byte(piece.pass.density(own, static_cast<std::uint32_t>(counts.within_reach - pairs_before)));
    }
  }
  return counts;
}

}  // namespace motes::grid
