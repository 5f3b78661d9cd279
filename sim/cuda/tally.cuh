#pragma once

#include "sim/device/cuda/runtime.hpp"

namespace motes::cuda {

// Two work counters that a kernel increments as it runs.
struct Counts {
  unsigned long long first;
  unsigned long long second;
};

// A kernel's view of a Tally. If it is null, nothing is counted.
struct BlockCounter {
  struct Running {
    Counts counts;
    unsigned finished_blocks;
  };

  Running* running = nullptr;
  Counts* on_host = nullptr;
  bool is_last_launch = true;
  unsigned stride = 1;  // only one block in so many counts, for them all

  // Every thread of the grid must call this once. The last block of the last launch passes the sums to the
  // host, which is cheaper than a separate copy, and clears them.
  __device__ void add(uint2 own) const {
    if (running == nullptr || blockIdx.x % stride != 0) return;
    __shared__ uint2 block;
    if (threadIdx.x == 0) block = {0, 0};
    __syncthreads();
    atomicAdd(&block.x, own.x);
    atomicAdd(&block.y, own.y);
    __syncthreads();
    if (threadIdx.x != 0) return;
    atomicAdd(&running->counts.first, 1ULL * block.x * stride);
    atomicAdd(&running->counts.second, 1ULL * block.y * stride);
    if (!is_last_launch) return;
    __threadfence();
    const unsigned last = (gridDim.x - 1) / stride;
    if (atomicInc(&running->finished_blocks, last) == last)
      *on_host = {atomicExch(&running->counts.first, 0), atomicExch(&running->counts.second, 0)};
  }
};

// Brings a kernel's counters to the host without waiting for it.
class Tally {
 public:
  Tally() {
    *on_host_.data<Counts>() = {};
    running_.clear();
  }

  // For one of the launches whose counts add up. It counts only if the queue is timed.
  [[nodiscard]] BlockCounter counter(const Queue& gpu, bool is_last_launch) const {
    if (!gpu.timed()) return {};
    return {running_.data<BlockCounter::Running>(), on_host_.data<Counts>(), is_last_launch};
  }

  // Call this if the last launch did not follow.
  void abandon(const Queue& gpu) const { gpu.clear(running_.data(), sizeof(Counts)); }

  // Valid once the queue has finished.
  [[nodiscard]] double first() const { return static_cast<double>(on_host_.data<Counts>()->first); }
  [[nodiscard]] double second() const { return static_cast<double>(on_host_.data<Counts>()->second); }

 private:
  Buffer running_{device_space(), sizeof(BlockCounter::Running)};
  Buffer on_host_{pinned_space(), sizeof(Counts)};
};

}  // namespace motes::cuda
