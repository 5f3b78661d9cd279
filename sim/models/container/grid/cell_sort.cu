#include "sim/models/container/grid/cell_sort.cuh"

#include <cub/block/block_scan.cuh>

#include "sim/cuda/launch.cuh"

namespace motes::grid {
namespace {

// The sort's stages after the scan.
template <class T>
struct Sorting {
  Binning<T> binning;
  std::uint32_t count;
  std::uint32_t* starts;
  std::uint32_t* members;  // particle indices, grouped by cell and ordered by rank
  Particles<T> particles;
  SortedPacks<T> sorted;
  Vec3Array<T> carried_from;
  Packed<T>* carried_to;

  __device__ void scatter(std::uint32_t i) const { members[starts[binning.keys[i]] + binning.ranks[i]] = i; }

  __device__ void move(std::uint32_t i) const {
    const Packed<T> place{particles.position.get(i), sizes_of(particles)[i]};
    const std::uint32_t id = particles.id[i];
    const Packed<T> motion{particles.velocity.get(i),
                           sizeof(T) == sizeof(float) ? T(__uint_as_float(id)) : T(id)};
    const Vec3<T> carried = carried_from.x != nullptr ? carried_from.get(i) : Vec3<T>{};
    const std::uint32_t cell = binning.keys[i];
    const Run same_cell{starts[cell], starts[cell + 1]};
    std::uint32_t to = same_cell.begin;
    for (std::uint32_t k = same_cell.begin; k < same_cell.end; ++k) to += members[k] < i ? 1 : 0;
    sorted.positions[to] = place;
    sorted.motions[to] = motion;
    sorted.ids[to] = id;
    sorted.quantised[to] = sorted.quantiser.of_candidate(place.vector);
    if (carried_from.x != nullptr) carried_to[to] = {carried, 0};
  }
};

template <int Threads>
using BlockScan = cub::BlockScan<std::uint32_t, Threads, cub::BLOCK_SCAN_WARP_SCANS>;

template <class T>
__global__ void bin_kernel(const Binning<T> binning, std::uint32_t count) {
  if (const std::int64_t i = cuda::thread_index(); i < count) binning.add(static_cast<std::uint32_t>(i));
}

// One thread per tile. It moves the other copies' counts into the first.
__global__ void merge_tile_copies_kernel(std::uint32_t* tile_counts, std::uint32_t copies) {
  const std::int64_t slot = cuda::thread_index();
  if (slot >= max_tiles) return;
  std::uint32_t sum = 0;
  for (std::uint32_t copy = 1; copy < copies; ++copy)
    sum += atomicExch(&tile_counts[copy * max_tiles + slot], 0);
  tile_counts[slot] += sum;
}

constexpr int scan_threads = 256;
constexpr std::uint32_t min_tile_shift = 10;  // four cells per thread

// One block per tile. It leaves the counts at zero. An empty tile's starts are usually right already.
__global__ void __launch_bounds__(scan_threads)
    scan_kernel(const std::uint32_t* tile_counts, std::uint32_t tile_shift, uint4* counts, uint4* starts) {
  __shared__ BlockScan<scan_threads>::TempStorage shared;
  const bool is_empty = tile_counts[slot_of_tile(blockIdx.x)] == 0;
  const std::uint32_t end = (blockIdx.x + 1) << (tile_shift - 2);
  std::uint32_t k = (blockIdx.x << (tile_shift - 2)) + threadIdx.x;
  uint4 next = is_empty ? uint4{} : counts[k];
  const std::uint32_t old_first = starts[k - threadIdx.x].x;
  const std::uint32_t old_last = starts[end - 1].w;
  std::uint32_t before = 0;
  std::uint32_t base = 0;
  for (std::uint32_t slot = threadIdx.x; slot < max_tiles; slot += scan_threads)
    before += tile_in_slot(slot) < blockIdx.x ? tile_counts[slot] : 0;
  BlockScan<scan_threads>(shared).ExclusiveSum(before, before, base);
  if (is_empty && old_first == base && old_last == base) return;
  for (; k < end; k += scan_threads) {
    if (is_empty) {
      starts[k] = {base, base, base, base};
      continue;
    }
    const uint4 own = next;
    if (k + scan_threads < end) next = counts[k + scan_threads];
    const std::uint32_t sum = own.x + own.y + own.z + own.w;
    if (sum > 0) counts[k] = {};
    std::uint32_t total = 0;
    __syncthreads();
    BlockScan<scan_threads>(shared).ExclusiveSum(sum, before, total);
    before += base;
    starts[k] = {before, before + own.x, before + own.x + own.y, before + sum - own.w};
    base += total;
  }
}

template <class T>
__global__ void scatter_kernel(const MOTES_GRID_CONSTANT Sorting<T> sorting) {
  const std::int64_t i = cuda::thread_index();
  if (i < sorting.count) sorting.scatter(static_cast<std::uint32_t>(i));
  for (std::int64_t tile = i; tile < max_tiles; tile += sorting.count) sorting.binning.tile_counts[tile] = 0;
}

template <class T>
__global__ void move_kernel(const MOTES_GRID_CONSTANT Sorting<T> sorting) {
  if (const std::int64_t i = cuda::thread_index(); i < sorting.count)
    sorting.move(static_cast<std::uint32_t>(i));
}

constexpr std::uint32_t whole_sort_threads = 1024;
constexpr std::int64_t max_whole_sort = 12 * whole_sort_threads;

// The whole sort, for counts at which a launch costs more than a stage. A block takes up to one cell per
// thread. It looks at every particle, to find its own and count those before them, and so waits for no other
// block.
template <class T>
__global__ void __launch_bounds__(whole_sort_threads)
    whole_sort_kernel(const MOTES_GRID_CONSTANT Sorting<T> sorting, std::uint32_t cells_per_block) {
  __shared__ BlockScan<whole_sort_threads>::TempStorage shared;
  __shared__ std::uint32_t counts[whole_sort_threads];
  const Binning<T>& binning = sorting.binning;
  const std::uint32_t first_cell = blockIdx.x * cells_per_block;
  counts[threadIdx.x] = 0;
  __syncthreads();

  std::uint32_t earlier = 0;
  std::uint32_t own = 0;
  constexpr std::uint32_t unrolled = 4;
  for (std::uint32_t round = 0; round * whole_sort_threads < sorting.count; round += unrolled) {
    Vec3<T> positions[unrolled];
    for (std::uint32_t u = 0; u < unrolled; ++u)
      positions[u] =
          binning.positions.get(min((round + u) * whole_sort_threads + threadIdx.x, sorting.count - 1));
    for (std::uint32_t u = 0; u < unrolled; ++u) {
      const std::uint32_t i = (round + u) * whole_sort_threads + threadIdx.x;
      if (i >= sorting.count) break;
      const std::uint32_t key = binning.cells.key_of(positions[u], i);
      earlier += key < first_cell ? 1 : 0;
      if (key - first_cell >= cells_per_block) continue;
      own |= 1U << (round + u);
      binning.keys[i] = key;
      binning.ranks[i] = atomicAdd(&counts[key - first_cell], 1);
    }
  }
  __syncthreads();

  // One scan serves both sums, which have 16 bits each.
  std::uint32_t before = 0;
  std::uint32_t total = 0;
  BlockScan<whole_sort_threads>(shared).ExclusiveSum(earlier << 16U | counts[threadIdx.x], before, total);
  // The next block writes the same value to the entry after the last cell.
  if (threadIdx.x <= cells_per_block && first_cell + threadIdx.x <= binning.cells.count())
    sorting.starts[first_cell + threadIdx.x] = (total >> 16U) + (before & 0xFFFFU);
  const auto for_own = [&](const auto& stage) {
    __syncthreads();
    for (std::uint32_t left = own; left != 0; left &= left - 1)
      stage((__ffs(static_cast<int>(left)) - 1) * whole_sort_threads + threadIdx.x);
  };
  for_own([&](std::uint32_t i) { sorting.scatter(i); });
  for_own([&](std::uint32_t i) { sorting.move(i); });
}

}  // namespace

template <class T>
void CellSort<T>::allocate(const StepContext& context, const Cells<T>& cells, std::int64_t stride) {
  const cuda::Queue& gpu = cuda::queue_of(context);
  cells_ = cells;
  stride_ = static_cast<std::size_t>(stride);
  in_one_launch_ = context.state.count <= max_whole_sort &&
                   cells.count() < (whole_sort_threads - 1) * gpu.info().multiprocessors;
  is_binned_ = false;
  carry({}, nullptr);
  for (tile_shift_ = min_tile_shift; cells.count() >> tile_shift_ >= max_tiles;) ++tile_shift_;
  tiles_ = (cells.count() >> tile_shift_) + 1;
  const std::size_t padded_cells = std::size_t{tiles_} << tile_shift_;
  // With many particles per tile, all the running warps would add to one count.
  tile_copies_ = context.state.count > 8'000'000 ? 16 : 1;
  const std::size_t counts = in_one_launch_ ? 0 : padded_cells + std::size_t{tile_copies_} * max_tiles;
  packs_.fit(cuda::device_space(), 2 * stride_ * sizeof(Packed<T>));
  words_.fit(cuda::device_space(), array_count * stride_ * sizeof(std::uint32_t));
  per_cell_.fit(cuda::device_space(), (padded_cells + counts) * sizeof(std::uint32_t));
  gpu.clear(per_cell_.data(), (padded_cells + counts) * sizeof(std::uint32_t));
}

template <class T>
void CellSort<T>::run(const StepContext& context) {
  cuda::Queue& gpu = cuda::queue_of(context);
  const auto count = static_cast<std::uint32_t>(context.state.count);
  auto* const starts = per_cell_.data<std::uint32_t>();
  const Sorting<T> sorting{
      binning(context), count,         starts,     array(members), context.state.particles<T>(),
      sorted(),         carried_from_, carried_to_};
  const Task build = build_task(context.config, cells_.count());
  Task sort = sort_task(context.config);
  if (in_one_launch_) {
    sort.work += build.work;
    const unsigned cells_per_block = cuda::blocks_for(cells_.count(), gpu.info().multiprocessors);
    gpu.time(sort, [&] {
      whole_sort_kernel<<<cuda::blocks_for(cells_.count(), cells_per_block), whole_sort_threads, 0,
                          gpu.stream()>>>(sorting, cells_per_block);
    });
    return;
  }
  gpu.time(build, [&] {
    if (!std::exchange(is_binned_, false)) cuda::launch(context, bin_kernel<T>, count, sorting.binning, count);
    if (tile_copies_ > 1)
      cuda::launch(context, merge_tile_copies_kernel, max_tiles, sorting.binning.tile_counts, tile_copies_);
    scan_kernel<<<tiles_, scan_threads, 0, gpu.stream()>>>(sorting.binning.tile_counts, tile_shift_,
                                                           reinterpret_cast<uint4*>(sorting.binning.counts),
                                                           reinterpret_cast<uint4*>(starts));
    cuda::launch(context, scatter_kernel<T>, count, sorting);
  });
  gpu.time(sort, [&] { cuda::launch(context, move_kernel<T>, count, sorting); });
}

template <class T>
Binning<T> CellSort<T>::bin_ahead(const StepContext& context) {
  is_binned_ = !in_one_launch_;
  return is_binned_ ? binning(context) : Binning<T>{};
}

template <class T>
Binning<T> CellSort<T>::binning(const StepContext& context) const {
  const std::size_t padded_cells = in_one_launch_ ? 0 : std::size_t{tiles_} << tile_shift_;
  auto* const counts = per_cell_.data<std::uint32_t>() + padded_cells;
  return {cells_,      context.state.particles<T>().position,
          counts,      counts + padded_cells,
          tile_shift_, tile_copies_,
          array(keys), array(ranks)};
}

template <class T>
SortedPacks<T> CellSort<T>::sorted() const {
  auto* const packs = packs_.data<Packed<T>>();
  return {packs,
          packs + stride_,
          array(ids),
          array(quantised),
          per_cell_.data<std::uint32_t>(),
          Quantiser<T>::for_reach(std::sqrt(cells_.reach_squared))};
}

template class CellSort<float>;
template class CellSort<double>;

}  // namespace motes::grid
