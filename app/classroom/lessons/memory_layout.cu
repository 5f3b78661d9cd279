#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace memory_layout {

constexpr unsigned count = 1U << 25U;
constexpr std::array layouts{"separate arrays", "one part of a float4",
                             "at random"};

// A permutation of the indices that defeats prefetching.
MOTES_HD unsigned shuffled(std::size_t index) {
  const unsigned i = static_cast<unsigned>(index) * 0x9E3779B1U % count;
  return (i ^ (i >> 12U)) * 0x85EBCA6BU % count;
}

// [0] Three ways to address particle i's z
template <int Layout>
MOTES_HD void add_one(float* z, std::size_t i) {
  if constexpr (Layout == 0) z[i] += 1;
  if constexpr (Layout == 1) z[4 * i + 2] += 1;
  if constexpr (Layout == 2) z[shuffled(i)] += 1;
}
// [end]

std::size_t floats_in(int layout) {
  return std::size_t{count} * (layout == 1 ? 4 : 1);
}

void report(Bench& bench, const char* processor, int layout, Estimate ms,
            const std::vector<float>& after, float passes) {
  require_correct(std::ranges::count(after, passes) == count,
                  layouts.at(layout));
  bench.add(0, std::string(processor) + ", " + layouts.at(layout),
            Estimate{8.0 * count / 1e6} / ms);
}

#if MOTES_CUDA
template <int Layout>
__global__ void kernel(float* z) {
  add_one<Layout>(z, blockIdx.x * blockDim.x + threadIdx.x);
}

template <int Layout>
void measure(Bench& bench) {
  const DeviceArray<float> z{std::vector<float>(floats_in(Layout))};
  float passes = 0;
  const Estimate ms = event_ms(bench, [&] {
    ++passes;
    kernel<Layout><<<count / 256, 256>>>(z.data());
  });
  report(bench, "GPU", Layout, ms, z.get(), passes);
}

void on_gpu(Bench& bench) {
  measure<0>(bench);
  measure<1>(bench);
  measure<2>(bench);
}
#endif

template <int Layout>
void time_on_cpu(Bench& bench) {
  std::vector<float> z(floats_in(Layout));
  float passes = 0;
  const Estimate ms = bench.median_ms([&] {
    ++passes;
    return wall_ms([&] {
      cpu::for_shares(bench.machine.threads, 0, count, 4096,
                      [&](std::int64_t begin, std::int64_t end) {
                        for (std::int64_t i = begin; i < end; ++i)
                          add_one<Layout>(z.data(), i);
                      });
    });
  });
  report(bench, "CPU", Layout, ms, z, passes);
}

void on_cpu(Bench& bench) {
  time_on_cpu<0>(bench);
  time_on_cpu<1>(bench);
  time_on_cpu<2>(bench);
}

Sentences explain(const Readings& got) {
  Sentences said;
  for (const std::string processor : {"CPU", "GPU"}) {
    const auto series = [&](int layout) {
      return processor + ", " + layouts.at(layout);
    };
    if (!got.has(series(0))) continue;
    const Estimate best = got.last(series(0));
    const Estimate strided = got.last(series(1)) / best;
    const Estimate random = got.last(series(2)) / best;
    said.push_back(got.conclude(
        "the layouts on the " + processor, {strided, random},
        fmt::format(
            "With a structure of arrays, the {} moved {} GB/s of "
            "useful data. With an array of float4 it was {}, and "
            "with random access {}.{}",
            processor, format_figure(best.value),
            describe_speed_up(strided), describe_speed_up(random),
            strided.high() < 1 && random.high() < 1
                ? ""
                : " So memory traffic was not what limited it here.")));
  }
  said.emplace_back(
      "Memory is transferred in cache lines of 32 to 128 bytes, whether or "
      "not all are needed. Using one field of a float4 wastes three "
      "quarters of each line, and random access wastes nearly all of it.");
  return said;
}

Answer answer(const Readings& got) {
  const std::string on =
      got.has(std::string("GPU, ") + layouts[0]) ? "GPU, " : "CPU, ";
  return got.band_of(got.last(on + layouts[0]) / got.last(on + layouts[2]),
                     {{}, {1, 1.3}, {2}});
}

}  // namespace memory_layout
}  // namespace

Lesson memory_layout_lesson() {
  using namespace memory_layout;
  return {
      .name = "memory-layout",
      .question =
          "Each of 33 million particles gets z += 1. Does it matter how "
          "they "
          "are laid out in memory?",
      .predictions = {"No: it is the same work", "By a few percent",
                      "Several times over"},
      .figures = {{Figure::Kind::bars, "Useful bytes per second", "GB/s"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu,
      .on_gpu = MOTES_IF_CUDA(on_gpu)};
}

}  // namespace motes::lessons
