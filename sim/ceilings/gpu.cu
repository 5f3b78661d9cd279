#include <algorithm>
#include <cstring>

#include "sim/base/statistics.hpp"
#include "sim/ceilings/ceilings.hpp"
#include "sim/cuda/launch.cuh"
#include "sim/device/probe.hpp"

namespace motes::cuda {
namespace {

constexpr int chains = 8;
constexpr int unrolled = 64;

template <class T>
__global__ void multiply_and_add(int rounds, T scale, T offset, T* results) {
  T sums[chains];
  for (int k = 0; k < chains; ++k) sums[k] = T(threadIdx.x + k);
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int u = 0; u < unrolled; ++u) {
      for (T& sum : sums) sum = sum * scale + offset;
    }
  }
  for (int k = 1; k < chains; ++k) sums[0] += sums[k];
  results[thread_index()] = sums[0];
}

template <class Enqueue>
double event_ms(GpuQueue& gpu, const Enqueue& enqueue) {
  Timeline timeline;
  gpu.time({Stage::kernel, "ceiling"}, enqueue);
  gpu.finish(timeline);
  return timeline.take().front().ms();
}

template <class T>
double measure_flops(GpuQueue& gpu) {
  const GpuInfo& info = gpu.info();
  const std::int64_t threads = std::int64_t{4} * info.multiprocessors * info.threads_per_multiprocessor;
  const Buffer results(MemorySpace::device, static_cast<std::size_t>(threads) * sizeof(T));
  const int rounds = std::max(static_cast<int>(128 / (sizeof(T) == sizeof(float) ? 1 : info.fp64_slowdown)), 1);
  const double flops = 2.0 * chains * unrolled * rounds * static_cast<double>(threads);
  return best_rate(100, [&] {
    return 1000 * flops / event_ms(gpu, [&] {
             multiply_and_add<<<blocks_for(threads, 256), 256, 0, gpu.stream()>>>(rounds, T(0.999), T(0.001),
                                                                                  results.data<T>());
           });
  });
}

double measure_copy(GpuQueue& gpu, const Buffer& to, const Buffer& from) {
  return best_rate(60, [&] {
    return 1000 * static_cast<double>(to.bytes()) /
           event_ms(gpu, [&] { gpu.copy(to.data(), from.data(), to.bytes()); });
  });
}

// Not zero-filled, since some memory systems transfer zeros faster.
Buffer filled(MemorySpace space, std::size_t bytes) {
  Buffer buffer(space, bytes);
  if (space == MemorySpace::device) {
    check(cudaMemset(buffer.data(), 0x5A, bytes), "filling memory");
  } else {
    std::memset(buffer.data(), 0x5A, bytes);
  }
  return buffer;
}

}  // namespace

void measure_roof(int device, GpuCeilings& ceilings) {
  GpuQueue gpu(device);
  Roof& roof = ceilings.roof;
  roof.cache_bytes = static_cast<double>(gpu.info().cache_bytes);
  roof.f32_flops_per_s = measure_flops<float>(gpu);
  roof.f64_flops_per_s = measure_flops<double>(gpu);
  const std::size_t bytes = std::min<std::size_t>(free_memory() / 8, std::size_t{2} << 30U);
  roof.bytes_per_s =
      2 * measure_copy(gpu, filled(MemorySpace::device, bytes), filled(MemorySpace::device, bytes));

  std::vector<double> between_events;
  std::vector<double> on_host;
  const auto launch = [&] { launch_nothing(gpu.stream()); };
  for (int k = 0; k < 500; ++k) {
    between_events.push_back(event_ms(gpu, launch));
    const double begin = now_ms();
    launch();
    gpu.wait();
    on_host.push_back(now_ms() - begin);
  }
  ceilings.empty_kernel_ms = median(between_events);
  ceilings.launch_and_wait_ms = median(on_host);
}

void measure_bus(int device, GpuCeilings& ceilings) {
  GpuQueue gpu(device);
  constexpr std::size_t bytes = std::size_t{64} << 20U;
  const Buffer on_gpu = filled(MemorySpace::device, bytes);
  const Buffer pinned = filled(MemorySpace::pinned, bytes);
  const Buffer pageable = filled(MemorySpace::pageable, bytes);
  ceilings.bus = {measure_copy(gpu, on_gpu, pinned), measure_copy(gpu, pinned, on_gpu),
                  measure_copy(gpu, on_gpu, pageable), measure_copy(gpu, pageable, on_gpu)};
}

}  // namespace motes::cuda
