#include <fmt/format.h>

#include <algorithm>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace divergence {

constexpr auto by_warp = "whole warps take one branch";
constexpr auto by_thread = "neighbours take different branches";

#if MOTES_CUDA
constexpr int rounds = 4000;

// [0] Half of the threads take each branch
__global__ void work(float* out, int run) {
  const auto i = static_cast<int>(cuda::thread_index());
  float x = 0;
  if (i / run % 2 == 0) {  // run is 32, or 1
    for (int k = 0; k < rounds; ++k) x = x * 0.999F + 0.001F;
  } else {
    for (int k = 0; k < rounds; ++k) x = x * x + 0.1875F;
  }
  out[i] = x;
}
// [end]

void on_gpu(Bench& bench) {
  const int blocks = max_resident_threads(bench) / 32;
  const DeviceArray<float> out(
      std::vector<float>(std::size_t{256} * blocks));
  for (const int run : {32, 1}) {
    const char* const name = run == 1 ? by_thread : by_warp;
    bench.add(0, name, event_ms(bench, [&] {
                work<<<blocks, 256>>>(out.data(), run);
              }));
    const std::vector<float> after = out.get();
    // The second branch converges to 1/4.
    require_correct(
        is_chain(after[0], rounds) && close_to(after[run], 0.25) &&
            2 * std::ranges::count(after, after[0]) == std::ssize(after),
        name);
  }
}
#endif

Sentences explain(const Readings& got) {
  if (!got.has(by_warp)) return {};
  const Estimate ratio = got.last(by_thread) / got.last(by_warp);
  return {
      got.conclude(
          "the cost of divergence", {ratio},
          fmt::format(
              "The same branches, taken by the same number of threads, "
              "took {} as long when neighbouring threads diverged.{}",
              times(ratio),
              ratio.high() < 1.3 ? " That is less than the usual 2, so "
                                   "something else limited the kernel here."
                                 : ""),
          ratio.differs_from(1.3)),
      "The 32 threads of a warp execute one instruction at a time. If they "
      "diverge, the warp runs both branches, each with half of its lanes "
      "masked off.",
      "Branches are cheap if all threads of a warp take the same one. "
      "Sorting the particles, as the tree and the cell list do, makes that "
      "likely."};
}

Answer answer(const Readings& got) {
  if (!got.has(by_warp)) return {};
  return got.band_of(got.last(by_thread) / got.last(by_warp),
                     {{}, {1, 1.3}, {1.3, 3}});
}

}  // namespace divergence
}  // namespace

Lesson divergence_lesson() {
  using namespace divergence;
  return {.name = "divergence",
          .question =
              "Half of the threads take each side of an if. Does it matter "
              "which half?",
          .predictions = {"No: it is the same work", "By a few percent",
                          "About twofold"},
          .figures = {{Figure::Kind::bars, "The same work"}},
          .explain = explain,
          .answer = answer,
          .on_gpu = MOTES_IF_CUDA(on_gpu)};
}

}  // namespace motes::lessons
