#pragma once

#include <hwy/cache_control.h>

#include <bit>
#include <optional>

#include "sim/models/container/grains/history.hpp"
#include "sim/models/container/grid/block_loops.hpp"

// Contacts with history in SIMD, on the blocks of grid/block_loops.hpp. Each lane picks its own neighbours, and
// the law runs on all lanes at once. Only the springs are fetched and stored lane by lane.
namespace motes::grains {

template <class T>
struct ContactPiece {
  const grid::Params<T>* params;
  HistoryLaw<T> law;
  grid::SortedArrays<T> sorted;
  Vec3Array<T> spins;  // in sorted order, and padded like the sorted arrays
  ContactHistory<T>* contacts;
  grid::Results<T> results;
  grid::Run particles;  // none of which is waiting
};

// A vector for each lane, which scalar code can read and write.
template <class T, int Width>
struct LaneVectors {
  T numbers[3][Width];

  [[nodiscard]] MOTES_HD Vec3Array<T> array() { return {numbers[0], numbers[1], numbers[2]}; }
};

// It is not inlined, so that the walls are compiled once and not for each instruction set.
template <class T>
MOTES_HD_CALL MOTES_FLATTEN void add_walls(const Walls<T>& walls, const Vec3<T>& position, ContactSum<T>& sum) {
  walls.visit(position, sum);
}

template <class Lanes, class T>
class BlockContacts {
 public:
  using N = typename Lanes::Number;

  MOTES_HD BlockContacts(const ContactPiece<T>& piece, grid::Run block)
      : self_(piece.sorted.template at<Lanes>(block.begin)),
        spin_(load<Lanes>(piece.spins, block.begin)),
        reach_squared_(select(Lanes::in_first(block.end - block.begin, N(0) < N(1)),
                              N(piece.params->cells.reach_squared), N(-1))),
        piece_(&piece),
        block_(block) {
    for (std::uint32_t i = block.begin, lane = 0; i < block.end; ++i, ++lane) {
      grains_[lane] = piece.sorted.particle(i);
      sums_[lane].emplace(piece.law, grains_[lane], piece.spins.get(i), piece.contacts[piece.sorted.ids[i]],
                          true);
    }
  }

  MOTES_HD void add_row(grid::Run row) {
    constexpr std::uint32_t window = 2 * Lanes::width;
    for (std::uint32_t first = row.begin; first < row.end; first += window) {
      typename Lanes::Sets sets;
      for (std::uint32_t j = first; j < std::min(first + window, row.end); ++j) {
        const Vec3<N> apart = self_.position - cast<N>(piece_->sorted.position.get(j));
        sets.offer(dot(apart, apart) < reach_squared_);
      }
      while (sets.any()) add(sets.take_lowest(), first);
    }
  }

  MOTES_HD void finalize(bool clear_of_walls) {
    LaneVectors<T, Lanes::width> accelerations;
    LaneVectors<T, Lanes::width> torques;
    T neighbours[Lanes::width];
    store<Lanes>(acceleration_, accelerations.array(), 0);
    store<Lanes>(torque_, torques.array(), 0);
    Lanes::store(neighbours_, neighbours);
    for (std::uint32_t i = block_.begin, lane = 0; i < block_.end; ++i, ++lane) {
      ContactSum<T>& sum = *sums_[lane];
      sum.accumulate(accelerations.array().get(lane), torques.array().get(lane));
      if (!clear_of_walls) add_walls(piece_->params->walls, grains_[lane].position, sum);
      sum.store(sum.spin(), 1, ContactHistory<T>::first_free_solid);
      piece_->results.acceleration.set(i, sum.acceleration());
      piece_->results.densities[i] =
          grid::to_byte(Contacts<T>::density(grains_[lane], static_cast<std::uint32_t>(neighbours[lane])));
    }
  }

 private:
  // Adds one neighbour to each lane that has one left among those from `first` on.
  template <class Choice>
  MOTES_HD void add(const Choice& choice, std::uint32_t first) {
    const grid::SortedArrays<T>& sorted = piece_->sorted;
    const Particle<N> other{grid::pick(choice, sorted.position, first), choice.of(sorted.size + first),
                            grid::pick(choice, sorted.velocity, first), N(0)};
    const Touch<N> touch = touch_between(self_, spin_, other, grid::pick(choice, piece_->spins, first));
    neighbours_ = neighbours_ + select(choice.exists, N(1), N(0));
    // Each grain is its own neighbour too.
    const auto is_other = choice.exists_except(block_.begin - first);
    const N along = piece_->law.normal.normal_force(touch.overlap, dot(touch.velocity, touch.normal));
    acceleration_ = select_each(is_other, acceleration_ + touch.normal * (along * touch.share), acceleration_);

    const auto touches = N(0) < select(is_other, touch.overlap, N(0));
    const std::uint64_t lanes = Lanes::bits_of(touches);
    if (lanes == 0) return;
    typename Lanes::Index offsets[Lanes::width];
    choice.store(offsets);
    int slots[Lanes::width];
    for (std::uint64_t left = lanes; left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      slots[lane] = sums_[lane]->slot_of(sorted.ids[first + offsets[lane]] + 1);
      const auto springs = sums_[lane]->springs_in(slots[lane]);
      sliding_.array().set(lane, springs.sliding);
      rolling_.array().set(lane, springs.rolling);
    }
    Vec3<N> sliding = load<Lanes>(sliding_.array(), 0);
    Vec3<N> rolling = load<Lanes>(rolling_.array(), 0);
    const Friction<N> friction =
        piece_->law.friction(touch, positive_part(along), self_.radius(), spin_, sliding, rolling);
    acceleration_ = select_each(touches, acceleration_ + friction.acceleration, acceleration_);
    torque_ = select_each(touches, torque_ + friction.torque, torque_);
    store<Lanes>(sliding, sliding_.array(), 0);
    store<Lanes>(rolling, rolling_.array(), 0);
    for (std::uint64_t left = lanes; left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      sums_[lane]->remember(slots[lane], sorted.ids[first + offsets[lane]] + 1,
                            {sliding_.array().get(lane), rolling_.array().get(lane)});
    }
  }

  Particle<N> self_;
  Vec3<N> spin_;
  N reach_squared_;  // negative in the lanes past the block's end
  Vec3<N> acceleration_{N(0), N(0), N(0)};
  Vec3<N> torque_{N(0), N(0), N(0)};
  N neighbours_{0};
  LaneVectors<T, Lanes::width> sliding_{};
  LaneVectors<T, Lanes::width> rolling_{};
  const ContactPiece<T>* piece_;
  grid::Run block_;
  Particle<T> grains_[Lanes::width];
  std::optional<ContactSum<T>> sums_[Lanes::width];
};

// The records are stored by id, so the hardware cannot predict which is next.
template <class T>
MOTES_HD void prefetch(const ContactHistory<T>& record) {
  constexpr std::size_t cache_line = 64;
  for (std::size_t offset = 0; offset < sizeof record; offset += cache_line)
    hwy::Prefetch(reinterpret_cast<const char*>(&record) + offset);
}

template <class Lanes, class T>
MOTES_HD void sum_contacts_in_blocks(const ContactPiece<T> piece) {
  const grid::Cells<T> cells = piece.params->cells;
  std::uint32_t prefetched = piece.particles.begin;
  for (grid::Run block{0, piece.particles.begin}; block.end < piece.particles.end;) {
    block = grid::block_from<Lanes>(cells, piece.sorted, block.end, piece.particles.end);
    const grid::Bounds<T> bounds = grid::bounds_of<Lanes>(piece.sorted.position, block);
    BlockContacts<Lanes, T> contacts(piece, block);
    const std::uint32_t next_end = std::min(block.end + Lanes::width, piece.particles.end);
    prefetched = std::max(prefetched, block.end);
    for (const grid::Run row : grid::rows_around(cells, piece.sorted.starts, bounds)) {
      // A few at a time, since a core can wait for only so many cache lines.
      for (const std::uint32_t end = std::min(prefetched + 2, next_end); prefetched < end; ++prefetched)
        prefetch(piece.contacts[piece.sorted.ids[prefetched]]);
      contacts.add_row(row);
    }
    contacts.finalize(piece.params->walls.are_clear_of(bounds.low, bounds.high));
  }
}

}  // namespace motes::grains
