#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "app/classroom/lessons/catalogue.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace kernel_fusion {

constexpr unsigned count = 1U << 25U;
constexpr float dt = 0.01F;
constexpr const char* unfused_frame = "integrator, then shader";
constexpr const char* fused_frame = "one fused kernel";

// [0] A leapfrog step of a mass on a spring, in parts or as a whole
enum class Part : std::uint8_t { drift, kick, all };

template <Part Which>
MOTES_HD void advance(float* x, float* v, std::size_t i) {
  if constexpr (Which == Part::drift) x[i] += v[i] * (dt / 2);
  if constexpr (Which == Part::kick) v[i] -= x[i] * dt;
  if constexpr (Which == Part::all) {
    const float middle = x[i] + v[i] * (dt / 2);
    const float speed = v[i] - middle * dt;
    x[i] = middle + speed * (dt / 2);
    v[i] = speed;
  }
}
// [end]

// `Loop::over<Part>` runs one part for every particle.
template <class Loop>
void step(bool fused, float* x, float* v, const Loop& loop) {
  if (fused) {
    loop.template over<Part::all>(x, v);
    return;
  }
  loop.template over<Part::drift>(x, v);
  loop.template over<Part::kick>(x, v);
  loop.template over<Part::drift>(x, v);
}

std::string series_of(const std::string& processor, bool fused) {
  return processor + (fused ? ", fused" : ", three passes");
}

// Every particle starts at rest at x = 1, and so follows a cosine.
void report(Bench& bench, const std::string& series, Estimate ms,
            std::span<const float> x, int steps) {
  const float expected = std::cos(static_cast<float>(steps) * dt);
  require_correct(
      std::ranges::all_of(
          x, [&](float one) { return std::abs(one - expected) < 2e-3F; }),
      series);
  bench.add(0, series, ms);
}

#if MOTES_CUDA
template <Part Which>
__global__ void kernel(float* x, float* v) {
  advance<Which>(x, v, blockIdx.x * blockDim.x + threadIdx.x);
}

struct GpuLoop {
  template <Part Which>
  void over(float* x, float* v) const {
    kernel<Which><<<count / 256, 256>>>(x, v);
  }
};

void time_frames(Bench& bench) {
  const DeviceInfo& gpu = bench.gpu();
  SimulationConfig config = bench.config(
      "tidal", gpu.multiprocessors >= 100 ? 50'000'000 : 10'000'000,
      Backend::gpu);
  for (const Transfer mode : {Transfer::interop, Transfer::fused}) {
    config.execution.transfer = mode;
    if (const auto ms = bench.services.step_with_transfer_ms(config, true))
      bench.add(1, mode == Transfer::fused ? fused_frame : unfused_frame,
                *ms);
  }
  bench.readings.facts["particles"] = static_cast<double>(config.count);
}

void on_gpu(Bench& bench) {
  for (const bool fused : {false, true}) {
    const DeviceArray<float> x{std::vector<float>(count, 1)};
    const DeviceArray<float> v{std::vector<float>(count)};
    int steps = 0;
    const Estimate ms = event_ms(bench, [&] {
      ++steps;
      step(fused, x.data(), v.data(), GpuLoop{});
    });
    report(bench, series_of("GPU", fused), ms, x.get(), steps);
  }
  time_frames(bench);
}
#endif

struct CpuLoop {
  int threads;

  template <Part Which>
  void over(float* x, float* v) const {
    cpu::for_shares(threads, 0, count, 4096,
                    [&](std::int64_t begin, std::int64_t end) {
                      // A 32-bit index might wrap, so it would not be
                      // vectorised, and memory would not be the limit.
                      for (std::int64_t i = begin; i < end; ++i)
                        advance<Which>(x, v, i);
                    });
  }
};

// Two separate allocations of 2^27 bytes lie one page more than that apart.
// x[i] and v[i] then share a cache set and, on AMD's Zen, often the hash by
// which the L1 cache finds a line, so that each evicts the other. Half a
// page between the arrays puts them into different sets.
constexpr std::size_t gap = 512;

void on_cpu(Bench& bench) {
  for (const bool fused : {false, true}) {
    std::vector<float> both(count + gap + count);
    float* const x = both.data();
    float* const v = x + count + gap;
    std::fill_n(x, count, 1.0F);
    int steps = 0;
    const Estimate ms = bench.median_ms([&] {
      ++steps;
      return wall_ms(
          [&] { step(fused, x, v, CpuLoop{bench.machine.threads}); });
    });
    report(bench, series_of("CPU", fused), ms, {x, count}, steps);
  }
}

Estimate gain_on(const Readings& got, const std::string& processor) {
  return got.last(series_of(processor, false)) /
         got.last(series_of(processor, true));
}

Sentences explain(const Readings& got) {
  Sentences said;
  for (const std::string processor : {"CPU", "GPU"}) {
    if (!got.has(series_of(processor, true))) continue;
    const Estimate gain = gain_on(got, processor);
    said.push_back(got.conclude(
        "fusion on the " + processor, {gain},
        fmt::format(
            "On the {}, one pass was {} than three.{}", processor,
            describe_speed_up(gain),
            gain.low() > 1
                ? ""
                : " So memory traffic was not what limited it here.")));
  }
  said.emplace_back(
      "The arithmetic is the same, but three passes move 36 bytes per "
      "particle and one moves 16: it keeps its results in registers. That "
      "pays where memory bandwidth is the limit.");
  if (got.has(fused_frame)) {
    const Estimate gain = got.last(unfused_frame) / got.last(fused_frame);
    said.push_back(got.conclude(
        "fusing the step with the drawing", {gain},
        fmt::format("--transfer fused does this to a step and its drawing, "
                    "and was {} with {} particles. The price is that the "
                    "two can no longer be timed apart.",
                    describe_speed_up(gain),
                    format_short(got.facts.at("particles")))));
  }
  return said;
}

Answer answer(const Readings& got) {
  return got.band_of(
      gain_on(got, got.has(series_of("GPU", true)) ? "GPU" : "CPU"),
      {{0, 1.1}, {1.3, 4}, {6}});
}

}  // namespace kernel_fusion
}  // namespace

Lesson kernel_fusion_lesson() {
  using namespace kernel_fusion;
  return {
      .name = "kernel-fusion",
      .question =
          "A step is three kernels: drift, kick, drift. How much faster is "
          "one kernel that does the same arithmetic?",
      .predictions = {"No faster", "About twice", "About ten times"},
      .figures = {{Figure::Kind::bars, "A step of 33 million particles",
                   "ms"},
                  {Figure::Kind::bars,
                   "Motes: stepping and splatting tidal", "ms"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu,
      .on_gpu = MOTES_IF_CUDA(on_gpu)};
}

}  // namespace motes::lessons
