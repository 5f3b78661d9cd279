#pragma once

#include <algorithm>

#include "sim/base/lanes.hpp"
#include "sim/models/gravity/law.hpp"
#include "sim/models/nbody/tiling.hpp"

namespace motes::nbody {

inline constexpr int largest_cpu_tile = 512;  // its guests and their sums stay in the first cache

template <class T>
struct Meeting {
  const gravity::PointMass<T>* points;  // padded with massless ones
  std::int64_t count;
  T softening_squared;
  Batch<T> batch;
  std::int64_t index;
};

// Guests fill the lanes. `Rows` hosts share each load of them, and hide each other's latencies.
template <class Lanes, int Rows, class T>
MOTES_HD void meet(const Meeting<T> meeting) {
  using N = typename Lanes::Number;
  const Batch<T>& batch = meeting.batch;
  const std::int64_t first_host = batch.tiling.first_host(meeting.index);
  const std::int64_t first_guest = batch.tiling.first_guest(meeting.index);
  const std::int64_t hosts = std::min(batch.tiling.tile_size, meeting.count - first_host);
  const std::int64_t guests =
      round_up(std::min(batch.tiling.tile_size, meeting.count - first_guest), Lanes::width);
  const N softening_squared(meeting.softening_squared);

  alignas(64) T arrays[7][largest_cpu_tile];
  const Vec3Array<T> positions{arrays[0], arrays[1], arrays[2]};
  const Vec3Array<T> guest_sums{arrays[3], arrays[4], arrays[5]};
  T* const masses = arrays[6];
  for (std::int64_t g = 0; g < guests; ++g) {
    positions.set(g, meeting.points[first_guest + g].position);
    masses[g] = meeting.points[first_guest + g].mass;
    guest_sums.set(g, {0, 0, 0});
  }

  for (std::int64_t h = 0; h < hosts; h += Rows) {
    Vec3<N> places[Rows];
    N weights[Rows];
    Vec3<N> sums[Rows];
    for (int row = 0; row < Rows; ++row) {
      places[row] = cast<N>(meeting.points[first_host + h + row].position);
      weights[row] = N(meeting.points[first_host + h + row].mass);
      sums[row] = {N(0), N(0), N(0)};
    }
    for (std::int64_t g = 0; g < guests; g += Lanes::width) {
      const Vec3<N> position = load<Lanes>(positions, g);
      const N mass = Lanes::load(masses + g);
      Vec3<N> sum = load<Lanes>(guest_sums, g);
      // Stage by stage: a core does not look far enough ahead to overlap whole rows.
      Vec3<N> towards[Rows];
      N nearness[Rows];
      for (int row = 0; row < Rows; ++row) towards[row] = position - places[row];
      for (int row = 0; row < Rows; ++row) nearness[row] = length_squared_plus(towards[row], softening_squared);
      for (int row = 0; row < Rows; ++row) nearness[row] = inverse_sqrt_cubed(nearness[row]);
      for (int row = 0; row < Rows; ++row)
        gravity::attract_each_other(towards[row], nearness[row], weights[row], sums[row], mass, sum);
      store<Lanes>(sum, guest_sums, g);
    }
    for (int row = 0; row < Rows; ++row) {
      batch.slots.set(batch.host_slot(meeting.index) + h + row,
                      {Lanes::total(sums[row].x), Lanes::total(sums[row].y), Lanes::total(sums[row].z)});
    }
  }
  for (std::int64_t g = 0; g < guests; g += Lanes::width)
    store<Lanes>(load<Lanes>(guest_sums, g), batch.slots, batch.guest_slot(meeting.index) + g);
}

// Adds a batch's sums to those of one tile's bodies.
template <class Lanes, class T>
struct TileSum {
  Vec3Array<T> slots;
  Vec3Array<T> attractions;
  std::int64_t first;
  std::int64_t bodies;

  MOTES_HD void operator()(std::int64_t slot) const {
    for (std::int64_t k = 0; k < bodies; k += Lanes::width)
      store<Lanes>(load<Lanes>(attractions, first + k) + load<Lanes>(slots, slot + k), attractions, first + k);
  }
};

template <class Lanes, class T>
MOTES_HD void collect(const Batch<T>& batch, std::int64_t tile, std::int64_t count,
                      const Vec3Array<T>& attractions) {
  const std::int64_t first = tile * batch.tiling.tile_size;
  const TileSum<Lanes, T> sum{batch.slots, attractions, first, std::min(batch.tiling.tile_size, count - first)};
  for (std::int64_t k = 0; k < round_up(sum.bodies, Lanes::width) && batch.first == 0; ++k)
    attractions.set(first + k, {0, 0, 0});
  batch.for_slots_of(tile, sum);
}

}  // namespace motes::nbody
