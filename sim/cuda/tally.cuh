#pragma once

#include "sim/device/gpu.hpp"

namespace motes::cuda {

// Two kinds of work that a kernel counts as it goes.
struct Counts {
  unsigned long long first;
  unsigned long long second;
};

__device__ inline void add_to(Counts* counts, unsigned long long first, unsigned long long second) {
  atomicAdd(&counts->first, first);
  atomicAdd(&counts->second, second);
}

// For every thread of a block to call: one pair of atomics in global memory then serves them all.
__device__ inline void add_block_to(Counts* counts, uint2 own) {
  __shared__ uint2 block;
  if (threadIdx.x == 0) block = {0, 0};
  __syncthreads();
  atomicAdd(&block.x, own.x);
  atomicAdd(&block.y, own.y);
  __syncthreads();
  if (threadIdx.x == 0) add_to(counts, block.x, block.y);
}

// Brings a kernel's counts to the host without waiting for them.
class Tally {
 public:
  Tally() { *on_host_.data<Counts>() = {}; }

  void fetch(const GpuQueue& gpu, const Counts* counts) const {
    gpu.copy(on_host_.data(), counts, sizeof(Counts));
  }

  // For a later kernel to write, in place of `fetch`.
  [[nodiscard]] Counts* on_host() const { return on_host_.data<Counts>(); }

  // Once the queue has finished.
  [[nodiscard]] double first() const { return static_cast<double>(on_host_.data<Counts>()->first); }
  [[nodiscard]] double second() const { return static_cast<double>(on_host_.data<Counts>()->second); }

 private:
  Buffer on_host_{MemorySpace::pinned, sizeof(Counts)};
};

}  // namespace motes::cuda
