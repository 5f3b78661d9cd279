// Times a CPU loop and a CUDA kernel correctly. Copy it, and put your own work in `advance`.
//     nvcc -O3 timing.cu -o timing && ./timing
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

static __host__ __device__ float advance(float x) {
  for (int k = 0; k < 100; ++k)
    x = x * 0.999F + 0.001F;  // each iteration depends on the previous one, so none is optimised away
  return x;
}

static __global__ void kernel(const float* in, float* out, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = advance(in[i]);
}

// The median of 11 runs, after one to warm up. `work` must be complete when it returns.
template <class Work>
static double median_ms(Work work) {
  work();
  std::vector<double> ms(11);
  for (double& one : ms) {
    const auto start = std::chrono::steady_clock::now();
    work();
    one = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(ms.begin(), ms.end());  // NOLINT(modernize-use-ranges): it builds as C++11 too
  return ms[ms.size() / 2];
}

int main() {
  const unsigned n = 1000000;
  const std::size_t bytes = n * sizeof(float);
  const std::vector<float> in(n, 0.5F);
  std::vector<float> from_cpu(n);
  std::vector<float> from_gpu(n);
  float* gpu_in = nullptr;
  float* gpu_out = nullptr;
  check(cudaMalloc(&gpu_in, bytes));  // the first call starts CUDA: keep it out of the timing
  check(cudaMalloc(&gpu_out, bytes));

  const auto launch = [&] {
    kernel<<<(n + 255) / 256, 256>>>(gpu_in, gpu_out, n);
    check(cudaGetLastError());       // a launch that failed looks very fast
    check(cudaDeviceSynchronize());  // a launch returns before the kernel has run
  };
  const double cpu = median_ms([&] {
    for (unsigned i = 0; i < n; ++i) from_cpu[i] = advance(in[i]);
  });
  const double with_copies = median_ms([&] {
    check(cudaMemcpy(gpu_in, in.data(), bytes, cudaMemcpyHostToDevice));
    launch();
    check(cudaMemcpy(from_gpu.data(), gpu_out, bytes, cudaMemcpyDeviceToHost));
  });
  const double alone = median_ms(launch);
  check(cudaFree(gpu_in));
  check(cudaFree(gpu_out));

  unsigned wrong = 0;
  for (unsigned i = 0; i < n; ++i) wrong += std::fabs(from_gpu[i] - from_cpu[i]) < 1e-4F ? 0 : 1;
  std::printf(
      "CPU, one thread: %.3f ms\nGPU with copies: %.3f ms\nGPU kernel alone: %.3f ms\n%u wrong results\n", cpu,
      with_copies, alone, wrong);
  return wrong == 0 ? 0 : 1;
}
