#pragma once

#include "sim/core/lanes.hpp"
#include "sim/models/gravity/law.hpp"

namespace motes::nbody {

// The attraction of sources [first_source, end_source) on `array_padding` targets.
template <class T>
struct Tile {
  const gravity::PointMass<T>* points;
  Vec3Array<T> attractions;  // added to, unless first_source is 0
  T softening_squared;
  std::int64_t first_target;
  std::int64_t end_target;
  std::int64_t first_source;
  std::int64_t end_source;
};

// `Rows` numbers' worth of targets share each load of a source, and hide each other's latencies.
template <class Lanes, int Rows, class T>
MOTES_HD void sum_tile(const Tile<T> tile) {
  using N = typename Lanes::Number;
  constexpr int width = Lanes::width;
  static_assert(array_padding % (std::int64_t{Rows} * width) == 0);
  const N softening_squared(tile.softening_squared);

  for (std::int64_t first = tile.first_target; first < tile.end_target; first += std::int64_t{Rows} * width) {
    Vec3<N> positions[Rows];
    Vec3<N> sums[Rows];
    for (std::int64_t row = 0; row < Rows; ++row) {
      T x[width];
      T y[width];
      T z[width];
      const Vec3Array<T> gathered{x, y, z};
      for (int lane = 0; lane < width; ++lane)
        gathered.set(lane, tile.points[first + row * width + lane].position);
      positions[row] = load<Lanes>(gathered, 0);
      sums[row] = {N(0), N(0), N(0)};
    }
    for (std::int64_t j = tile.first_source; j < tile.end_source; ++j) {
      for (int row = 0; row < Rows; ++row) {
        sums[row] += gravity::attraction(positions[row], tile.points[j], softening_squared);
      }
    }
    for (std::int64_t row = 0; row < Rows; ++row) {
      if (tile.first_source > 0) sums[row] += load<Lanes>(tile.attractions, first + row * width);
      store<Lanes>(sums[row], tile.attractions, first + row * width);
    }
  }
}

}  // namespace motes::nbody
