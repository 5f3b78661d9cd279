#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>

namespace motes::cuda {

// A CUDA graph that is captured again for each launch, since a step's arguments change. That costs the host
// about as much as launching the kernels, but the GPU starts each of them sooner.
class Graph {
 public:
  Graph();

  // Records what `enqueue` puts on `stream()`, in place of what was recorded before.
  void capture(const std::function<void()>& enqueue);
  void launch(cudaStream_t on) const;

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

 private:
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> executable_{nullptr, cudaGraphExecDestroy};
};

}  // namespace motes::cuda
