#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/core/model.hpp"
#include "sim/device/cuda/check.hpp"
#include "sim/device/cuda/runtime.hpp"

namespace motes::cuda {

__device__ inline std::int64_t thread_index() {
  return static_cast<std::int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

template <class T>
__device__ void add_atomically(const Vec3Array<T>& array, std::uint32_t i, const Vec3<T>& value) {
  atomicAdd(array.x + i, value.x);
  atomicAdd(array.y + i, value.y);
  atomicAdd(array.z + i, value.z);
}

// A CUDA stepper is only ever given a CUDA queue.
inline Queue& queue_of(const StepContext& context) {
  return static_cast<Queue&>(context.queue);
}

inline unsigned blocks_for(std::int64_t items, std::int64_t per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

// Queues `kernel` with at least `threads` threads: the last block may have surplus threads.
template <int MaxBlock = 1024, class... Parameters, class... Arguments>
void launch(const StepContext& context, void (*kernel)(Parameters...), std::int64_t threads,
            const Arguments&... arguments) {
  if (threads == 0) return;
  int block = std::min(context.config.execution.block_size, MaxBlock);
  if (block > 256) {  // a larger block may need more registers than a multiprocessor has
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "asking for a kernel's largest block");
    block = std::min(block, attributes.maxThreadsPerBlock);
  }
  kernel<<<blocks_for(threads, block), static_cast<unsigned>(block), 0, queue_of(context).stream()>>>(
      arguments...);
  check(cudaGetLastError(), "launching a kernel");
}

// Times `kernel(arguments..., range)`, with one thread per particle, over all the ranges.
template <class... Parameters, class... Arguments>
void launch_over(const StepContext& context, const Task& task, VertexRanges ranges,
                 void (*kernel)(Parameters...), const Arguments&... arguments) {
  queue_of(context).time(task, [&] {
    for (const VertexRange& range : ranges) launch(context, kernel, range.count, arguments..., range);
  });
}

// Calls `body(i, vertex)` for each particle. The vertex is null if the range has none.
template <class Body>
__global__ void for_each_kernel(const Body body, const VertexRange range) {
  const std::int64_t k = thread_index();
  if (k < range.count) body(range.first + k, range.vertices == nullptr ? nullptr : range.vertices + k);
}

template <class T, class ModelShades>
void recolour(const StepContext& context, VertexRanges ranges, const Workers& workers,
              const ModelShades& model_shades) {
  launch_over(context, recolour_task(context), ranges, for_each_kernel<Recolourer<T, ModelShades>>,
              make_recolourer<T>(context, workers, model_shades));
}

// The mapping to blocks and warps of a kernel whose threads take `per_thread` particles each.
inline Workers in_blocks(const StepContext& context, int per_thread = 1) {
  return {nullptr, std::int64_t{context.config.execution.block_size} * per_thread,
          context.config.execution.block_size};
}

// What Stepper::occupancy needs to know about a launch.
class LaunchRecord {
 public:
  template <class... Parameters>
  void note(const StepContext& context, void (*kernel)(Parameters...), int own_block_size = 0) {
    kernel_ = reinterpret_cast<const void*>(kernel);
    block_size_ = own_block_size > 0 ? own_block_size : context.config.execution.block_size;
    max_threads_ = queue_of(context).info().threads_per_multiprocessor;
  }

  // How many of its blocks fit on one multiprocessor.
  [[nodiscard]] int resident_blocks() const {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel_, block_size_, 0),
          "asking for occupancy");
    return blocks;
  }

  [[nodiscard]] std::optional<double> occupancy() const {
    if (kernel_ == nullptr) return std::nullopt;
    return static_cast<double>(resident_blocks() * round_up(block_size_, 32)) / max_threads_;
  }

 private:
  const void* kernel_ = nullptr;
  int block_size_ = 0;
  int max_threads_ = 1;
};

// Generates particles with `make(range)`, in launches short enough for the display watchdog and for cancelling.
template <class Make>
void generate_in_pieces(const StepContext& context, const Make& make,
                        std::int64_t per_multiprocessor = 65'536) {
  const std::int64_t piece = queue_of(context).info().multiprocessors * per_multiprocessor;
  State& state = context.state;
  while (state.count < context.config.count && !context.control.cancelled()) {
    const VertexRange range{state.count, std::min(piece, context.config.count - state.count)};
    make(range);
    queue_of(context).wait();
    state.count += range.count;
    context.control.report(state.count, context.config.count);
  }
}

}  // namespace motes::cuda
