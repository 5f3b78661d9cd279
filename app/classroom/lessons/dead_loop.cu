#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace dead_loop {

constexpr std::array all_rounds{10, 100, 1000};

// [0] Wrong: only the last iteration matters
MOTES_HD float redundant(float in, int rounds) {
  float out = 0;
  for (int k = 0; k < rounds; ++k) out = in * 0.999F + 0.001F;
  return out;
}
// [0] Each iteration needs the one before
MOTES_HD float dependent(float in, int rounds) {
  float out = in;
  for (int k = 0; k < rounds; ++k) out = out * 0.999F + 0.001F;
  return out;
}
// [end]

#if MOTES_CUDA
template <bool Real>
__global__ void work(const float* in, float* out, int rounds) {
  const std::int64_t i = cuda::thread_index();
  out[i] = Real ? dependent(in[i], rounds) : redundant(in[i], rounds);
}

void on_gpu(Bench& bench) {
  const int blocks = max_resident_threads(bench) / 16;
  const std::vector<float> zeros(std::size_t{256} * blocks);
  const DeviceArray in(zeros);
  const DeviceArray out(zeros);
  for (const int rounds : all_rounds) {
    bench.add(0, "wrong: GPU, repeating", rounds, event_ms(bench, [&] {
                work<false><<<blocks, 256>>>(in.data(), out.data(), rounds);
              }));
    require_correct(is_chain(out.get().back(), 1), "the redundant kernel");
    bench.add(0, "GPU, depending", rounds, event_ms(bench, [&] {
                work<true><<<blocks, 256>>>(in.data(), out.data(), rounds);
              }));
    require_correct(is_chain(out.get().back(), rounds),
                    "the dependent kernel");
  }
}
#endif

void on_cpu(Bench& bench) {
  const std::vector<float> in(10'000);
  std::vector<float> out(in.size());
  for (const int known : all_rounds) {
    // Hidden from the optimiser, as a kernel's argument is.
    const volatile int unknown = known;
    const int rounds = unknown;
    const auto time = [&](const auto& loop) {
      return bench.median_ms([&] {
        return wall_ms(
            [&] { std::ranges::transform(in, out.begin(), loop); });
      });
    };
    bench.add(0, "wrong: CPU, repeating", rounds,
              time([&](float x) { return redundant(x, rounds); }));
    require_correct(is_chain(out.back(), 1), "the redundant loop");
    bench.add(0, "CPU, depending", rounds,
              time([&](float x) { return dependent(x, rounds); }));
    require_correct(is_chain(out.back(), rounds), "the dependent loop");
  }
}

Sentences explain(const Readings& got) {
  Sentences said;
  for (const std::string processor : {"CPU", "GPU"}) {
    const std::string dead = "wrong: " + processor + ", repeating";
    const std::string real = processor + ", depending";
    if (!got.has(dead)) continue;
    const Estimate dead_growth = got.last(dead) / got.first(dead);
    const Estimate real_growth = got.last(real) / got.first(real);
    said.push_back(got.conclude(
        "the loops on the " + processor, {dead_growth, real_growth},
        fmt::format(
            "On the {}, 100 times the iterations took {} as long in the "
            "redundant loop, and {} as long in the dependent loop. {}",
            processor, times(dead_growth), times(real_growth),
            dead_growth.value < 3
                ? "The compiler removed the redundant loop."
                : "This compiler kept the redundant loop, although most "
                  "remove it."),
        dead_growth.differs_from(3)));
  }
  said.emplace_back(
      "Each processor has its own amount of data here, so compare the "
      "slopes and not the heights. Always check that the time grows with "
      "the work.");
  return said;
}

Answer answer(const Readings& got) {
  const char* const dead = "wrong: CPU, repeating";
  return got.band_of(got.last(dead) / got.first(dead),
                     {{30}, {3, 30}, {0, 3}});
}

}  // namespace dead_loop
}  // namespace

Lesson dead_loop_lesson() {
  using namespace dead_loop;
  return {
      .name = "dead-loop",
      .question =
          "To make a test longer, an assignment is repeated 100 times as "
          "often. How much longer does it take?",
      .predictions = {"100 times", "10 times", "No longer"},
      .figures = {{Figure::Kind::lines,
                   "A redundant loop and a dependent loop", "ms",
                   "iterations"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu,
      .on_gpu = MOTES_IF_CUDA(on_gpu)};
}

}  // namespace motes::lessons
