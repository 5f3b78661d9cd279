#include <fmt/format.h>

#include <cmath>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "sim/base/text.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace async_launch {

constexpr auto no_wait = "wrong: host timer, no wait";
constexpr auto cpu_work = "the CPU's own work";
constexpr auto events = "CUDA events";
constexpr auto subtracted = "wrong: total minus kernel";

#if MOTES_CUDA
constexpr auto with_wait = "host timer, with a wait";

__global__ void work(float* out, int rounds) {
  out[cuda::thread_index()] = chain(0, rounds);
}

void on_gpu(Bench& bench) {
  const int blocks = max_resident_threads(bench) / 256;
  const DeviceArray<float> array(
      std::vector<float>(std::size_t{256} * blocks));
  float* const out = array.data();
  const Event start;
  const Event stop;
  for (const int rounds : {3'000, 10'000, 30'000, 100'000, 300'000}) {
    bench.add(0, no_wait, rounds, bench.median_ms([&] {
      // [0] Wrong: no synchronisation
      const double begin = now_ms();
      work<<<blocks, 256>>>(out, rounds);
      const double ms = now_ms() - begin;
      // [end]
      wait_for_gpu();
      return ms;
    }));
    bench.add(0, with_wait, rounds, bench.median_ms([&] {
      // [0] With synchronisation
      const double begin = now_ms();
      work<<<blocks, 256>>>(out, rounds);
      check(cudaDeviceSynchronize(), "waiting");
      return now_ms() - begin;
      // [end]
    }));
    bench.add(0, events, rounds, bench.median_ms([&] {
      // [0] CUDA events
      start.record();
      work<<<blocks, 256>>>(out, rounds);
      stop.record();
      return stop.ms_since(start);
      // [end]
    }));
    require_correct(is_chain(array.get().back(), rounds), "the kernel");
  }

  volatile float seed = 0;
  std::vector<double> kernel_ms;
  std::vector<double> cpu_ms;
  const Estimate total_ms = bench.median_ms([&] {
    // [1] The CPU works while the kernel runs
    const double begin = now_ms();
    start.record();
    work<<<blocks, 256>>>(out, 300'000);
    stop.record();
    cpu_ms.push_back(wall_ms([&] { seed = chain(seed, 400'000); }));
    kernel_ms.push_back(stop.ms_since(start));
    return now_ms() - begin;
    // [end]
  });
  require_correct(close_to(seed, 1, 1e-3), "the CPU's loop");
  bench.add(1, "total", total_ms);
  bench.add(1, "kernel", Estimate::median_of(kernel_ms));
  bench.add(1, subtracted, {std::abs(total_ms.value - median(kernel_ms))});
  bench.add(1, cpu_work, Estimate::median_of(cpu_ms));
}
#endif

Sentences explain(const Readings& got) {
  if (!got.has(events)) return {};
  const Estimate true_growth = got.last(events) / got.first(events);
  const Estimate false_growth = got.last(no_wait) / got.first(no_wait);
  const Estimate share = got.last(no_wait) / got.last(events);
  const Estimate in_turn = got.last("kernel") + got.last(cpu_work);
  const Estimate overlap = in_turn / got.last("total");
  return {
      got.conclude(
          "the timers", {true_growth, false_growth},
          fmt::format("With 100 times the work, CUDA events measured {} as "
                      "long. The host timer without synchronisation "
                      "measured {} as long: {}, against the true {}.",
                      times(true_growth), times(false_growth),
                      format_ms(got.last(no_wait).value),
                      format_ms(got.last(events).value))),
      got.conclude(
          "the launch", {share},
          share.value < 0.2
              ? "A launch only queues the kernel and returns, so that "
                "timer measured the time to queue it."
              : "Here the launch waited for the kernel, as it does under a "
                "profiler or with CUDA_LAUNCH_BLOCKING=1. Usually it "
                "returns at once.",
          share.differs_from(0.2)),
      got.conclude(
          "overlapping work", {overlap},
          fmt::format("Total minus kernel time leaves {}, although the CPU "
                      "worked for {}. The two ran concurrently, so their "
                      "times do not add up.",
                      format_ms(got.last(subtracted).value),
                      format_ms(got.last(cpu_work).value)),
          overlap.low() > 1)};
}

Answer answer(const Readings& got) {
  if (!got.has(no_wait)) return {};
  return got.band_of(got.last(no_wait) / got.first(no_wait),
                     {{30}, {3, 30}, {0, 3}});
}

}  // namespace async_launch
}  // namespace

Lesson async_launch_lesson() {
  using namespace async_launch;
  return {"async-launch",
          "A kernel gets 100 times the work. What does a timer around its "
          "launch read?",
          {"100 times as much", "About 10 times as much", "The same"},
          {{Figure::Kind::lines, "One kernel, three timers", "ms",
            "iterations"},
           {Figure::Kind::bars, "Total time and its parts"}},
          explain,
          answer,
          nullptr,
          MOTES_IF_CUDA(on_gpu)};
}

}  // namespace motes::lessons
