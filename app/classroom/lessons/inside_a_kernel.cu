#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "sim/base/text.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace inside_a_kernel {

constexpr auto failed = "wrong: blocks of 2,048, unchecked";

#if MOTES_CUDA
// [0] Printing from a kernel
__global__ void print_index(int* out) {
  const int i = static_cast<int>(cuda::thread_index());
  out[i] = i * i;
  printf("block %u, thread %u has i = %d\n", blockIdx.x, threadIdx.x, i);
}
// [end]

__global__ void work(float* out, int rounds) {
  out[cuda::thread_index()] = chain(0, rounds);
}

// A kernel prints to standard output, so it runs in a child process
// whose output is captured.
void in_child(Backend backend, int device) {
  backend->open(device)->make_current();
  const DeviceArray<int> out(std::vector<int>(6));
  print_index<<<3, 2>>>(out.data());
  wait_for_gpu();
  const std::vector<int> back = out.get();
  require_correct(back == std::vector{0, 1, 4, 9, 16, 25}, "the kernel");
  std::printf("read back:");
  for (const int value : back) std::printf(" %d", value);
  std::printf("\n");
}

void on_gpu(Bench& bench) {
  bench.check_cancelled();
  bench.readings.printed = bench.services.run_child();
  constexpr int count = 1 << 20;
  constexpr int rounds = 20'000;
  const DeviceArray<float> array{std::vector<float>(count)};
  float* const out = array.data();
  cudaError_t error = cudaSuccess;
  bench.add(0, failed, bench.median_ms([&] {
    const double begin = now_ms();
    // [0] A block can have at most 1,024 threads
    work<<<count / 2048, 2048>>>(out, rounds);
    check(cudaDeviceSynchronize(), "waiting");  // succeeds!
    const double ms = now_ms() - begin;
    error = cudaGetLastError();  // only this reports it
    // [end]
    return ms;
  }));
  bench.readings.facts["untouched"] =
      static_cast<double>(std::ranges::count(array.get(), 0.0F));
  bench.readings.printed.push_back(std::string("cudaGetLastError: ") +
                                   cudaGetErrorString(error));
  bench.add(0, "blocks of 256", bench.median_ms([&] {
    return wall_ms([&] {
      work<<<count / 256, 256>>>(out, rounds);
      wait_for_gpu();
    });
  }));
  require_correct(is_chain(array.get().back(), rounds), "the kernel");
}
#endif

Sentences explain(const Readings& got) {
  if (!got.has(failed)) return {};
  const Estimate speed_up = got.last("blocks of 256") / got.last(failed);
  return {got.conclude("the apparent speed-up", {speed_up},
                       fmt::format("The launch with too large a block was "
                                   "{} than the valid one.",
                                   describe_speed_up(speed_up))),
          fmt::format("That kernel never ran: {} results were left "
                      "unwritten, and synchronising reported no error. "
                      "Call cudaGetLastError after every launch, and read "
                      "the results back before you trust a timing.",
                      format_short(got.facts.at("untouched"))),
          "A kernel's printf output appears when the host synchronises, "
          "and blocks print in no fixed order. It is slow, so never time a "
          "kernel that prints."};
}

Answer answer(const Readings& got) {
  if (!got.has(failed) || got.facts.at("untouched") == 0) return {};
  return 2;
}

}  // namespace inside_a_kernel
}  // namespace

Lesson inside_a_kernel_lesson() {
  using namespace inside_a_kernel;
  return {
      .name = "inside-a-kernel",
      .question =
          "Raising the block size from 256 to 2,048 makes a kernel far "
          "faster. What happened?",
      .predictions = {"Better occupancy", "Fewer blocks to start",
                      "Nothing ran"},
      .figures = {{Figure::Kind::bars, "A launch and a synchronisation"}},
      .explain = explain,
      .answer = answer,
      .on_gpu = MOTES_IF_CUDA(on_gpu),
      .in_child = MOTES_IF_CUDA(in_child)};
}

}  // namespace motes::lessons
