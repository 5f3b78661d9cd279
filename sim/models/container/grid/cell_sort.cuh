#pragma once

#include "sim/core/model.hpp"
#include "sim/models/container/grid/neighbours.cuh"

// The counting sort that builds the cell list on the GPU. It is stable: within a cell, particles keep their
// previous order and not that of the atomics, so a run is reproducible bit for bit.
namespace motes::grid {

// The cells are scanned in at most this many tiles, by one block each.
inline constexpr std::uint32_t max_tiles = 2048;

// Where a tile's count is kept. Atomics on one cache line take turns, and those of a moment go to adjacent
// tiles.
MOTES_HD std::uint32_t slot_of_tile(std::uint32_t tile) {
  return tile % 64 * 32 + tile / 64;
}

MOTES_HD std::uint32_t tile_in_slot(std::uint32_t slot) {
  return slot % 32 * 64 + slot / 32;
}

// The sort's first stage. The kernel that moves a particle does it for the next step, while the position is at
// hand.
template <class T>
struct Binning {
  Cells<T> cells;
  Vec3Array<T> positions;
  std::uint32_t* counts;       // per cell; null if there is nothing to do
  std::uint32_t* tile_counts;  // per tile of cells, which one block scans
  std::uint32_t tile_shift;
  std::uint32_t tile_copies;  // of `tile_counts`, a power of two. Blocks add to them in turn
  std::uint32_t* keys;        // per particle: its cell
  std::uint32_t* ranks;       // per particle: its rank in that cell, in the order of the atomics

  __device__ void add(std::uint32_t i) const {
    if (counts != nullptr) add(i, positions.get(i));
  }

  __device__ void add(std::uint32_t i, const Vec3<T>& position) const {
    if (counts == nullptr) return;
    const std::uint32_t key = cells.key_of(position, i);
    keys[i] = key;
    ranks[i] = atomicAdd(&counts[key], 1);
    // A warp's particles are nearly always in one tile, so its first lane adds for all that are in its own.
    const unsigned lanes = __activemask();
    const int leader = __ffs(static_cast<int>(lanes)) - 1;
    const std::uint32_t tile = key >> tile_shift;
    const bool with_leader = tile == __shfl_sync(lanes, tile, leader);
    const int together = __popc(__ballot_sync(lanes, with_leader ? 1 : 0));
    if (!with_leader || static_cast<int>(threadIdx.x % 32) == leader)
      atomicAdd(&tile_counts[(blockIdx.x & (tile_copies - 1)) * max_tiles + slot_of_tile(tile)],
                with_leader ? together : 1);
  }
};

template <class T>
class CellSort {
 public:
  // `stride` is the padded count. It also forgets any binning, and what it was told to carry.
  void allocate(const StepContext& context, const Cells<T>& cells, std::int64_t stride);

  // Queues and times the kernels.
  void run(const StepContext& context);

  // For the last kernel of a step that moves the particles. It must add every one of them.
  [[nodiscard]] Binning<T> bin_ahead(const StepContext& context);

  // Later sorts also copy these vectors from the state's order into the sorted one.
  void carry(const Vec3Array<T>& from, Packed<T>* to) {
    carried_from_ = from;
    carried_to_ = to;
  }
  [[nodiscard]] bool carries() const { return carried_from_.x != nullptr; }

  [[nodiscard]] SortedPacks<T> sorted() const;
  [[nodiscard]] std::size_t bytes() const { return packs_.bytes() + words_.bytes() + per_cell_.bytes(); }

 private:
  // The arrays in `words_`.
  enum Array : std::uint8_t { quantised, ids, keys, ranks, members, array_count };

  [[nodiscard]] std::uint32_t* array(Array which) const {
    return words_.data<std::uint32_t>() + which * stride_;
  }
  [[nodiscard]] Binning<T> binning(const StepContext& context) const;

  Cells<T> cells_{};
  std::size_t stride_ = 0;
  std::uint32_t tile_shift_ = 0;
  std::uint32_t tiles_ = 0;
  std::uint32_t tile_copies_ = 1;
  bool in_one_launch_ = false;
  bool is_binned_ = false;
  Vec3Array<T> carried_from_{};
  Packed<T>* carried_to_ = nullptr;
  Buffer packs_;
  Buffer words_;
  Buffer per_cell_;  // the starts, the counts, and the tiles' counts
};

}  // namespace motes::grid
