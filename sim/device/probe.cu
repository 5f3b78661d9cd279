#include "sim/device/probe.hpp"

namespace motes::cuda {
namespace {

__global__ void nothing() {}

}  // namespace

void launch_nothing(cudaStream_t stream) {
  nothing<<<1, 1, 0, stream>>>();
}

cudaError_t load_a_kernel() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, nothing);
}

}  // namespace motes::cuda
