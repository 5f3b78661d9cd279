#include "sim/cuda/probe.hpp"

namespace motes::cuda {
namespace {

__global__ void nothing() {}

}  // namespace

cudaError_t load_a_kernel() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, nothing);
}

}  // namespace motes::cuda
