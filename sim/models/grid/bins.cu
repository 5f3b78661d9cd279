#include "sim/models/grid/bins.hpp"

#include <cooperative_groups.h>

#include <cub/block/block_scan.cuh>

#include "sim/cuda/launch.cuh"
#include "sim/cuda/sort.hpp"

namespace motes::grid {
namespace {

template <class T>
struct Binning {
  Cells<T> cells;
  Vec3Array<T> positions;
  std::int64_t count;
  Bins bins;

  __device__ void arrive(std::int64_t i) const {
    const std::uint32_t cell = cells.cell_of(positions.get(i));
    bins.cells[i] = cell;
    bins.arrivals[i] = atomicAdd(&bins.starts[cell], 1);
  }

  __device__ void enlist(std::int64_t i) const {
    bins.members[bins.starts[bins.cells[i]] + bins.arrivals[i]] = static_cast<std::uint32_t>(i);
  }
};

template <class T>
__global__ void count_kernel(const Binning<T> binning) {
  if (const std::int64_t i = cuda::thread_index(); i < binning.count) binning.arrive(i);
}

template <class T>
__global__ void enlist_kernel(const Binning<T> binning) {
  if (const std::int64_t i = cuda::thread_index(); i < binning.count) binning.enlist(i);
}

constexpr int together_block = 512;

// All four stages in one launch, for counts at which a launch costs more than a stage. Its blocks run at once,
// a thread a particle.
template <class T>
__global__ void __launch_bounds__(together_block)
    together_kernel(const Binning<T> binning, std::uint32_t words_ahead, std::uint32_t* block_totals) {
  using Scan = cub::BlockScan<std::uint32_t, together_block, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage shared;
  const cooperative_groups::grid_group all = cooperative_groups::this_grid();
  const auto i = static_cast<std::uint32_t>(cuda::thread_index());
  const std::uint32_t threads = gridDim.x * together_block;
  const std::uint32_t words = binning.cells.count() + 1;
  std::uint32_t* const starts = binning.bins.starts;

  for (std::uint32_t k = i; k < words_ahead + words; k += threads) (starts - words_ahead)[k] = 0;
  all.sync();
  if (i < binning.count) binning.arrive(i);
  all.sync();

  const std::uint32_t each = (words + threads - 1) / threads;
  const std::uint32_t first = min(i * each, words);
  const std::uint32_t end = min(first + each, words);
  std::uint32_t before = 0;
  std::uint32_t total = 0;
  for (std::uint32_t k = first; k < end; ++k) before += starts[k];
  Scan(shared).ExclusiveSum(before, before, total);
  if (threadIdx.x == 0) block_totals[blockIdx.x] = total;
  all.sync();
  std::uint32_t earlier = threadIdx.x < blockIdx.x ? block_totals[threadIdx.x] : 0;
  Scan(shared).ExclusiveSum(earlier, earlier, total);
  before += total;
  for (std::uint32_t k = first; k < end; ++k) {
    const std::uint32_t own = starts[k];
    starts[k] = before;
    before += own;
  }
  all.sync();
  if (i < binning.count) binning.enlist(i);
}

}  // namespace

template <class T>
void fill_bins(const StepContext& context, const Cells<T>& cells, const Bins& bins, std::uint32_t words_ahead,
               Buffer& scratch) {
  const GpuQueue& gpu = *context.gpu;
  Binning<T> binning{cells, context.state.particles<T>().position, context.state.count, bins};
  const unsigned blocks = cuda::blocks_for(binning.count, together_block);
  if (static_cast<int>(blocks) <= std::min(gpu.info().blocks_together, together_block)) {
    scratch.fit(MemorySpace::device, together_block * sizeof(std::uint32_t));
    auto* block_totals = scratch.data<std::uint32_t>();
    std::array<void*, 3> arguments{&binning, &words_ahead, static_cast<void*>(&block_totals)};
    const cudaError_t result = cudaLaunchCooperativeKernel(together_kernel<T>, blocks, together_block,
                                                           arguments.data(), 0, gpu.stream());
    // A GPU that is shared out may offer fewer multiprocessors than it has.
    if (result != cudaErrorCooperativeLaunchTooLarge) {
      cuda::check(result, "sorting into cells");
      return;
    }
    static_cast<void>(cudaGetLastError());
  }
  gpu.clear(bins.starts - words_ahead, (words_ahead + cells.count() + 1) * sizeof(std::uint32_t));
  cuda::launch(context, count_kernel<T>, binning.count, binning);
  cuda::sum_before(gpu, scratch, bins.starts, cells.count() + 1);
  cuda::launch(context, enlist_kernel<T>, binning.count, binning);
}

template void fill_bins(const StepContext&, const Cells<float>&, const Bins&, std::uint32_t, Buffer&);
template void fill_bins(const StepContext&, const Cells<double>&, const Bins&, std::uint32_t, Buffer&);

}  // namespace motes::grid
