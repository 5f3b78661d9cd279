#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/core/model.hpp"
#include "sim/device/check.hpp"
#include "sim/device/gpu.hpp"

namespace motes::cuda {

__device__ inline std::int64_t thread_index() {
  return static_cast<std::int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

inline unsigned blocks_for(std::int64_t items, std::int64_t per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

// Queues `kernel` with at least `threads` threads: the last block has some to spare.
template <class... Parameters, class... Arguments>
void launch(const StepContext& context, void (*kernel)(Parameters...), std::int64_t threads,
            const Arguments&... arguments) {
  if (threads == 0) return;
  const int block = context.config.execution.block_size;
  kernel<<<blocks_for(threads, block), static_cast<unsigned>(block), 0, context.gpu->stream()>>>(arguments...);
  check(cudaGetLastError(), "launching a kernel");
}

// Times `kernel(arguments..., range)`, with a thread a particle, over all the ranges.
template <class... Parameters, class... Arguments>
void launch_over(const StepContext& context, const Task& task, VertexRanges ranges,
                 void (*kernel)(Parameters...), const Arguments&... arguments) {
  context.gpu->time(task, [&] {
    for (const VertexRange& range : ranges) launch(context, kernel, range.count, arguments..., range);
  });
}

template <class AnyPainter>
__global__ void recolour_kernel(const AnyPainter recolourer, const VertexRange range) {
  const std::int64_t k = thread_index();
  if (k < range.count) recolourer(range.first + k, range.vertices + k);
}

template <class T, class Own>
void recolour(const StepContext& context, VertexRanges ranges, const Workers& workers, const Own& own) {
  launch_over(context, recolour_task(context), ranges, recolour_kernel<Recolourer<T, Own>>,
              make_recolourer<T>(context, workers, own));
}

// For a kernel with a thread for every `each` particles.
inline Workers in_blocks(const StepContext& context, int each = 1) {
  return {nullptr, std::int64_t{context.config.execution.block_size} * each,
          context.config.execution.block_size};
}

// What Stepper::occupancy needs to know of a launch.
class LaunchRecord {
 public:
  template <class... Parameters>
  void note(const StepContext& context, void (*kernel)(Parameters...), int own_block_size = 0) {
    kernel_ = reinterpret_cast<const void*>(kernel);
    block_size_ = own_block_size > 0 ? own_block_size : context.config.execution.block_size;
    most_threads_ = context.gpu->info().threads_per_multiprocessor;
  }

  [[nodiscard]] std::optional<double> occupancy() const {
    if (kernel_ == nullptr) return std::nullopt;
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel_, block_size_, 0),
          "asking for occupancy");
    return static_cast<double>(blocks * round_up(block_size_, 32)) / most_threads_;
  }

 private:
  const void* kernel_ = nullptr;
  int block_size_ = 0;
  int most_threads_ = 1;
};

// Makes particles by `make(range)`, in pieces short enough for a display's watchdog and for cancelling.
template <class Make>
void generate_in_pieces(const StepContext& context, const Make& make) {
  const std::int64_t piece = std::int64_t{context.gpu->info().multiprocessors} << 16;
  State& state = context.state;
  while (state.count < context.config.count && !context.control.cancelled()) {
    const VertexRange range{state.count, std::min(piece, context.config.count - state.count)};
    make(range);
    context.gpu->wait();
    state.count += range.count;
    context.control.report(state.count, context.config.count);
  }
}

}  // namespace motes::cuda
