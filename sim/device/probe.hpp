#pragma once

#include <cuda_runtime_api.h>

namespace motes::cuda {

// Fails if this build contains no code that the current device can run.
cudaError_t load_a_kernel();

void launch_nothing(cudaStream_t stream);

}  // namespace motes::cuda
