#pragma once

#include <cstdint>

#include "sim/base/vec3.hpp"

// Each pair of bodies is computed once, so two tiles of bodies meet once and both are pulled. A meeting leaves
// its two sums in slots of its own, which are then added in a fixed order: no atomics, and a run repeats bit
// for bit.
namespace motes::nbody {

// Meeting m is of tile m % tiles with the one m / tiles further on, round a ring. In the first lap a tile meets
// itself.
struct Tiling {
  std::int64_t tile_size;
  std::int64_t tiles;

  static Tiling of(std::int64_t bodies, std::int64_t tile_size) {
    return {tile_size, (bodies + tile_size - 1) / tile_size};
  }

  [[nodiscard]] MOTES_HD std::int64_t meetings() const { return tiles * (tiles + 1) / 2; }
  [[nodiscard]] MOTES_HD std::int64_t first_host(std::int64_t meeting) const {
    return meeting % tiles * tile_size;
  }
  [[nodiscard]] MOTES_HD std::int64_t first_guest(std::int64_t meeting) const {
    return (meeting % tiles + meeting / tiles) % tiles * tile_size;
  }
};

// The meetings [first, end), which fit in the scratch together.
template <class T>
struct Batch {
  Tiling tiling;
  std::int64_t first;
  std::int64_t end;
  Vec3Array<T> slots;  // for each meeting, the hosts' sums and then the guests'

  [[nodiscard]] MOTES_HD std::int64_t host_slot(std::int64_t meeting) const {
    return 2 * (meeting - first) * tiling.tile_size;
  }
  [[nodiscard]] MOTES_HD std::int64_t guest_slot(std::int64_t meeting) const {
    return host_slot(meeting) + tiling.tile_size;
  }

  // Calls `add(slot)` for each that holds sums of this tile's.
  template <class Add>
  MOTES_HD void for_slots_of(std::int64_t tile, Add& add) const {
    const std::int64_t tiles = tiling.tiles;
    std::int64_t lap = first / tiles;
    for (std::int64_t start = lap * tiles; start < end; start += tiles, ++lap) {
      const std::int64_t as_host = start + tile;
      const std::int64_t as_guest = as_host - lap + (tile < lap ? tiles : 0);
      if (as_host >= first && as_host < end) add(host_slot(as_host));
      if (lap > 0 && as_guest >= first && as_guest < end) add(guest_slot(as_guest));
    }
  }
};

}  // namespace motes::nbody
