#pragma once

#include <cstdint>

#include "sim/base/control_flow.hpp"
#include "sim/base/vec3.hpp"

// The cell list that grains, water and atoms share. Particles are sorted by cell, with x varying fastest, so a
// particle's neighbours lie in nine runs of consecutive particles, one per row of cells. "Reach" is the
// interaction cutoff radius.
namespace motes::grid {

// Consecutive cells, or particles: [begin, end).
template <class Index>
struct BasicRun {
  Index begin;
  Index end;
};

using Run = BasicRun<std::uint32_t>;

template <class T>
struct Cells {
  using Int = IntOf<T>;
  using Index = UintOf<T>;

  Vec3<T> low;
  Vec3<T> per_length;
  Vec3<Int> size;
  T reach_squared;  // a cell measures at least the reach along y and z
  T reach_in_rows;  // the reach in row heights, with a margin for rounding
  T slices;         // cells along x per row height

  // Particles that wait for an inlet lie below this height. They are sorted to the end, into extra cells that
  // no search reaches: a few per cell, so that they cost no more to sort than the others.
  static constexpr std::uint32_t waiting_per_cell = 4;
  T waiting_below = T(-1e30);
  Index waiting_cells = 0;

  [[nodiscard]] MOTES_HD Index first_waiting() const { return static_cast<Index>(size.x * size.y * size.z); }
  [[nodiscard]] MOTES_HD Index count() const { return first_waiting() + waiting_cells; }
  [[nodiscard]] MOTES_HD BoolOf<T> is_waiting(const Vec3<T>& position) const {
    return position.z < waiting_below;
  }

  [[nodiscard]] MOTES_HD Index key_of(const Vec3<T>& position, Index index) const {
    return either(
        waiting_cells > 0 && is_waiting(position), [&] { return first_waiting() + index / waiting_per_cell; },
        [&] { return cell_of(position); });
  }

  // A position in cell coordinates. A point outside is clamped to the edge, which never separates neighbours.
  [[nodiscard]] MOTES_HD Vec3<T> place_of(const Vec3<T>& position) const {
    const Vec3<T> offset = position - low;
    return {within(offset.x * per_length.x, size.x), within(offset.y * per_length.y, size.y),
            within(offset.z * per_length.z, size.z)};
  }

  [[nodiscard]] MOTES_HD Index cell_of(const Vec3<T>& position) const {
    const Vec3<Int> cell = cast<Int>(place_of(position));
    return static_cast<Index>((cell.z * size.y + cell.y) * size.x + cell.x);
  }

  // The cells within reach of `place`, in the row that is offset from its own by `up` along z and `across`
  // along y. Each offset is -1, 0 or 1.
  [[nodiscard]] MOTES_HD BasicRun<Index> row(const Vec3<T>& place, Int up, Int across) const {
    const Int y = static_cast<Int>(place.y) + across;
    const Int z = static_cast<Int>(place.z) + up;
    const T dy = gap(place.y, across);
    const T dz = gap(place.z, up);
    const T remaining = reach_in_rows * reach_in_rows - dy * dy - dz * dz;
    BasicRun<Index> run{0, 0};
    when(remaining > 0 && y >= 0 && y < size.y && z >= 0 && z < size.z, [&] {
      const T half = slices * quick_sqrt(remaining);
      const Int first = (z * size.y + y) * size.x;
      run = {static_cast<Index>(first + static_cast<Int>(positive_part(place.x - half))),
             static_cast<Index>(first + static_cast<Int>(within(place.x + half, size.x)) + 1)};
    });
    return run;
  }

 private:
  static MOTES_HD T within(T place, Int cells) { return lesser(positive_part(place), T(cells) * T(0.999999)); }

  static MOTES_HD T gap(T place, Int step) {
    const T inside = place - truncate(place);
    return select(step == 0, T(0), select(step < 0, inside, 1 - inside));
  }
};

// For a trace: `read` is an expression::UniformReader.
template <class N, class Read>
Cells<N> read_cells(const Read& read, const Cells<float>& cells) {
  return {read(cells.low),           read(cells.per_length),    read(cells.size),
          read(cells.reach_squared), read(cells.reach_in_rows), read(cells.slices),
          read(cells.waiting_below), read(cells.waiting_cells)};
}

// For `count` particles between `low` and `high`. Cells are enlarged if they would exceed the limit per
// particle.
template <class T>
Cells<T> make_cells(const Vec3d& low, const Vec3d& high, double reach, int slices, std::int64_t count,
                    double max_per_particle = 8) {
  constexpr double margin = 1.002;
  const double max_cells = lesser(max_per_particle * static_cast<double>(count) + 512, 1e9);
  const Vec3d sides = high - low;
  double height = reach * margin;
  Vec3d size{};
  for (;; height *= slices > 1 ? 1 : 1.05, slices -= slices > 1 ? 1 : 0) {
    size = {std::ceil(sides.x * slices / height), std::ceil(sides.y / height), std::ceil(sides.z / height)};
    if (size.x * size.y * size.z <= max_cells) break;
  }
  return {cast<T>(low),
          cast<T>(Vec3d{slices / height, 1 / height, 1 / height}),
          cast<int>(size),
          T(reach * reach),
          T(reach * margin / height),
          T(slices)};
}

}  // namespace motes::grid
