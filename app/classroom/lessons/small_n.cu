#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "app/lab/fits.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace small_n {

constexpr int base_count = 104'200;
constexpr int repeats = 10'000;
constexpr std::array sizes{100,       300,       1'000,      3'000,
                           10'000,    30'000,    100'000,    300'000,
                           1'000'000, 3'000'000, 10'000'000, 20'000'000};

std::string bar(const char* processor, int count) {
  return std::string(processor) + ", " + format_count(count) + " particles";
}

// `Arrays` has run(steps), which returns when the steps are complete, and
// last_z(), which reads the last particle's z.
template <class Arrays>
void measure(Bench& bench, const char* processor) {
  for (const int count : {base_count, 4 * base_count}) {
    Arrays arrays(bench, count);
    arrays.run(100);
    std::vector<double> batch_ms;
    for (int done = 0; done < repeats; done += 1000) {
      bench.check_cancelled();
      batch_ms.push_back(wall_ms([&] { arrays.run(1000); }));
    }
    require_correct(arrays.last_z() == 100 + repeats, processor);
    bench.add(0, bar(processor, count),
              {std::reduce(batch_ms.begin(), batch_ms.end()),
               median_uncertainty(batch_ms)});
  }
  for (const int count : sizes) {
    Arrays arrays(bench, count);
    const int steps = std::clamp(1'000'000 / count, 1, 100);
    float expected = 0;
    bench.add(1, processor, count,
              bench.median_ms(
                  [&] {
                    expected += static_cast<float>(steps);
                    return wall_ms([&] { arrays.run(steps); }) / steps;
                  },
                  40));
    require_correct(arrays.last_z() == expected, processor);
  }
}

#if MOTES_CUDA
// [0] On the GPU
__global__ void push(Float4* pos, const Float4* force, int n) {
  const auto i = cuda::thread_index();
  if (i < n) pos[i].z += force[i].z;
}
// [end]

struct GpuArrays {
  GpuArrays(const Bench& /*bench*/, int n)
      : count(n),
        pos(std::vector<Float4>(n)),
        force(std::vector<Float4>(n, {0, 0, 1, 0})) {}

  void run(int steps) const {
    // [1] Every step is a launch
    for (int k = 0; k < steps; ++k)
      push<<<blocks_for(count, 256), 256>>>(pos.data(), force.data(),
                                            count);
    wait_for_gpu();
    // [end]
  }

  [[nodiscard]] float last_z() const {
    Float4 last{};
    cuda::copy(&last, pos.data() + count - 1, sizeof last);
    return last.z;
  }

  int count;
  DeviceArray<Float4> pos;
  DeviceArray<Float4> force;
};

void on_gpu(Bench& bench) {
  measure<GpuArrays>(bench, "GPU");
  bench.readings.facts["threads that fit"] = max_resident_threads(bench);
}
#endif

struct CpuArrays {
  CpuArrays(const Bench& bench, int n)
      : threads(bench.machine.threads), pos(n), force(n, {0, 0, 1, 0}) {}

  void run(int steps) {
    const std::int64_t n = std::ssize(pos);
    // [0] On all the CPU's threads
    const auto push = [&](std::int64_t begin, std::int64_t end) {
      for (auto i = begin; i < end; ++i) pos[i].z += force[i].z;
    };
    for (int k = 0; k < steps; ++k)
      cpu::for_shares(threads, 0, n, 4096, push);
    // [end]
  }

  [[nodiscard]] float last_z() const { return pos.back().z; }

  int threads;
  std::vector<Float4> pos;
  std::vector<Float4> force;
};

void on_cpu(Bench& bench) {
  measure<CpuArrays>(bench, "CPU");
}

std::string explain_growth(const Readings& got,
                           const std::string& processor) {
  const Estimate growth = got.last(bar(processor.c_str(), 4 * base_count)) /
                          got.last(bar(processor.c_str(), base_count));
  return got.conclude(
      "the scaling on the " + processor, {growth},
      fmt::format("Four times the particles took the {} {} as long.",
                  processor, times(growth)));
}

std::string explain_crossover(const Readings& got) {
  using Outcome = CurveComparison::Outcome;
  const CurveComparison result = compare_curves(
      got.curve("CPU"), got.curve("GPU"), &CurvePoint::kernel_ms);
  return got.conclude(
      "the crossover", {},
      result.outcome == Outcome::crossover
          ? fmt::format("With the data already in its memory, the GPU was "
                        "faster from about {} particles ({} to {}).",
                        format_rough(result.count),
                        format_rough(result.low), format_rough(result.high))
          : fmt::format("There was no crossover: at {} particles the GPU "
                        "was still {}.",
                        format_short(result.last_count),
                        result.outcome == Outcome::ends_slower ? "slower"
                                                               : "faster"),
      result.outcome != Outcome::undecided);
}

Sentences explain(const Readings& got) {
  Sentences said{explain_growth(got, "CPU")};
  if (got.has("GPU")) {
    said.push_back(explain_growth(got, "GPU"));
    said.push_back(got.conclude(
        "the launch overhead", {got.first("GPU")},
        fmt::format(
            "Even 100 particles cost the GPU {} per launch, and 104,200 "
            "are {:.0f}% of the threads that can be resident on it.",
            format_ms(got.first("GPU").value),
            100 * base_count / got.facts.at("threads that fit"))));
    said.push_back(explain_crossover(got));
  }
  const Cliff cliff = find_cliff(got.curve("CPU"));
  said.push_back(got.conclude(
      "the CPU's cache", {},
      cliff.outcome == Cliff::Outcome::present
          ? fmt::format("The data outgrew the CPU's cache between {} and "
                        "{} particles. Beyond that, each particle took {} "
                        "times as long.",
                        format_short(cliff.before_count),
                        format_short(cliff.after_count),
                        format_figure(cliff.slowdown))
          : "The CPU showed no cache cliff at these sizes.",
      cliff.outcome != Cliff::Outcome::undecided));
  return said;
}

Answer answer(const Readings& got) {
  if (!got.has("GPU")) return {};
  return got.band_of(got.last("GPU, 416,800 particles") /
                         got.last("GPU, 104,200 particles"),
                     {{2.8}, {1.4, 2.8}, {0, 1.4}});
}

}  // namespace small_n
}  // namespace

Lesson small_n_lesson() {
  using namespace small_n;
  return {
      "small-n",
      "pos.z += force.z, 10,000 times. How much longer does the GPU "
      "take for four times the 104,200 particles?",
      {"Four times", "About twice", "Hardly longer"},
      {{Figure::Kind::bars, "10,000 steps"},
       {Figure::Kind::lines, "One step, at every size", "ms", "particles"}},
      explain,
      answer,
      on_cpu,
      MOTES_IF_CUDA(on_gpu)};
}

}  // namespace motes::lessons
