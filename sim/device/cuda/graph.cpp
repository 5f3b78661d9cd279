#include "sim/device/cuda/graph.hpp"

#include "sim/device/cuda/check.hpp"

namespace motes::cuda {

// While a blocking stream is captured, no other thread could use the default stream.
Graph::Graph() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  stream_.reset(stream);
}

void Graph::capture(const std::function<void()>& enqueue) {
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed), "capturing a graph");
  cudaGraph_t graph = nullptr;
  try {
    enqueue();
  } catch (...) {
    if (cudaStreamEndCapture(stream(), &graph) == cudaSuccess) static_cast<void>(cudaGraphDestroy(graph));
    static_cast<void>(cudaGetLastError());
    throw;
  }
  check(cudaStreamEndCapture(stream(), &graph), "capturing a graph");
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(graph, cudaGraphDestroy);

  // An update fails if the graph's shape has changed.
  cudaGraphExecUpdateResultInfo result{};
  if (executable_ && cudaGraphExecUpdate(executable_.get(), graph, &result) == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiateWithFlags(&executable, graph, cudaGraphInstantiateFlagUseNodePriority),
        "preparing a graph");
  executable_.reset(executable);
}

void Graph::launch(cudaStream_t on) const {
  check(cudaGraphLaunch(executable_.get(), on), "launching a graph");
}

}  // namespace motes::cuda
