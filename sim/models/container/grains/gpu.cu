#include <cuda_pipeline_primitives.h>

#include "sim/models/container/grains/stepper.hpp"
#include "sim/models/container/grid/gpu.cuh"

namespace motes::grains {
namespace {

constexpr int history_block = 64;

// A warp's 32 records, which are scattered by id, as if they were one array of 8-byte words. Calls
// `copy(in_global_memory, index in that array)` so that adjacent lanes take adjacent words.
template <class T, class Copy>
__device__ void for_record_words(ContactHistory<T>* contacts, std::uint32_t id, unsigned records,
                                 const Copy& copy) {
  constexpr unsigned words = sizeof(ContactHistory<T>) / sizeof(uint2);
#pragma unroll 4
  for (unsigned k = threadIdx.x % 32; k < 32 * words; k += 32) {
    const std::uint32_t owner = __shfl_sync(~0U, id, static_cast<int>(k / words));
    if (k < records * words) copy(reinterpret_cast<uint2*>(contacts + owner) + k % words, k);
  }
}

// A grain reads and writes its record in some fifty small pieces, and the L2 cache is limited by their number.
// So if `staged`, a warp copies its records to shared memory and back, in whole sectors. With fewer registers
// the kernel would spill.
template <class T, class Body>
__global__ void MOTES_MAX_REGISTERS(96)
    history_kernel(const MOTES_GRID_CONSTANT Body body, const MOTES_GRID_CONSTANT grid::Binning<T> binning,
                   bool staged, const VertexRange range) {
  extern __shared__ uint2 shared_words[];  // NOLINT(readability-redundant-declaration)
  const std::int64_t k = cuda::thread_index();
  const std::int64_t i = range.first + k;
  const bool exists = k < range.count;
  const std::uint32_t id = exists ? body.sorted.ids[i] : 0;
  const auto records = static_cast<unsigned>(__popc(__ballot_sync(~0U, exists ? 1 : 0)));
  auto* const copies = reinterpret_cast<ContactHistory<T>*>(shared_words);
  auto* const of_warp = reinterpret_cast<uint2*>(copies + (threadIdx.x & ~31U));
  if (staged) {
    for_record_words(body.contacts, id, records, [&](const uint2* word, unsigned at) {
      __pipeline_memcpy_async(of_warp + at, word, sizeof *word);
    });
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
  }
  if (exists) {
    body.step(i, staged ? copies[threadIdx.x] : body.contacts[id],
              range.vertices != nullptr ? range.vertices + k : nullptr);
    binning.add(static_cast<std::uint32_t>(i));
  }
  __syncwarp();
  if (staged)
    for_record_words(body.contacts, id, records, [&](uint2* word, unsigned at) { *word = of_warp[at]; });
}

template <class T>
class GrainLoops : public grid::GpuLoops<T> {
 public:
  using grid::GpuLoops<T>::for_each;

  void for_each(const StepContext& context, const Task& task, VertexRanges ranges,
                const HistoryStep<T, grid::SortedPacks<T>>& body) {
    if constexpr (!GrainLoops::in_double) {
      if (!body.params.walls.has_shapes) {
        launch(context, task, ranges, body.without_shapes());
        return;
      }
    }
    launch(context, task, ranges, body);
  }

 private:
  template <class Body>
  void launch(const StepContext& context, const Task& task, VertexRanges ranges, const Body& body) {
    const cuda::Queue& gpu = cuda::queue_of(context);
    const grid::Binning<T> binning =
        body.accelerations.x == nullptr ? this->binning_after_integration(context) : grid::Binning<T>{};
    // With less room than for 16 warps, too few would be left to hide the other loads.
    const bool staged =
        gpu.info().shared_bytes_per_multiprocessor >= 16 * 32 * sizeof(ContactHistory<T>) && !getenv("NS");
    const std::size_t shared_bytes = staged ? history_block * sizeof(ContactHistory<T>) : 0;
    this->in_pieces(context, task, ranges, [&](const VertexRange& part) {
      history_kernel<<<cuda::blocks_for(part.count, history_block), history_block, shared_bytes,
                       gpu.stream()>>>(body, binning, staged, part);
    });
  }
};

template <class T>
using GpuStepper = GrainStepper<GrainLoops<T>>;

}  // namespace

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  return make_in_precision<GpuStepper>(config);
}

}  // namespace motes::grains
