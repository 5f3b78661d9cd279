#include <fmt/format.h>

#include <cmath>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "app/classroom/lessons/webgpu_support.hpp"
#include "sim/base/text.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace async_launch {

constexpr auto no_wait = "wrong: host timer, no wait";
constexpr auto with_wait = "host timer, with a wait";
constexpr auto cpu_work = "the CPU's own work";
constexpr auto events = "CUDA events";
constexpr auto timestamps = "timestamp queries";
constexpr auto subtracted = "wrong: total minus kernel";

#if MOTES_CUDA
__global__ void work(float* out, int rounds) {
  out[cuda::thread_index()] = chain(0, rounds);
}

struct CudaWork {
  static constexpr auto device_timer = events;

  explicit CudaWork(const Bench& bench)
      : blocks(max_resident_threads(bench) / 256),
        array(std::vector<float>(std::size_t{256} * blocks)) {}

  // [0 CUDA] In CUDA
  void launch(int n) const { work<<<blocks, 256>>>(out, n); }
  static void wait() { check(cudaDeviceSynchronize(), "waiting"); }
  [[nodiscard]] double device_ms(int n) const {
    start.record();
    launch(n);
    stop.record();
    return stop.ms_since(start);
  }
  // [end]

  [[nodiscard]] float result() const { return array.get().back(); }

  int blocks;
  DeviceArray<float> array;
  float* out = array.data();
  Event start;
  Event stop;
};
#endif

constexpr auto work_wgsl = R"(
var<uniform> rounds: i32;
var<storage, read_write> out: array<f32>;

@compute @workgroup_size(group_size)
fn work(@builtin(global_invocation_id) id: vec3u) {
  var x = 0.0;
  for (var k = 0; k < rounds; k++) {
    x = x * 0.999 + 0.001;
  }
  out[id.x] = x;
}
)";

struct WebgpuWork {
  static constexpr auto device_timer = timestamps;

  explicit WebgpuWork(const Bench& bench)
      : any_queue(bench.open_gpu()->make_queue()),
        threads(2048 * bench.gpu().multiprocessors) {}

  // [0 WebGPU] In WebGPU
  void record(int n) const { queue.dispatch(work, threads, n, {out}); }
  void launch(int n) const {
    record(n);
    queue.submit();
  }
  void wait() const { queue.wait(); }
  double device_ms(int n) const {  // by timestamp queries
    return time_on(queue, [&] { record(n); });
  }
  // [end]

  [[nodiscard]] float result() const {
    return out.element<float>(threads - 1);
  }

  std::unique_ptr<Queue> any_queue;
  webgpu::Queue& queue = as_webgpu(*any_queue);
  int threads;
  Buffer out{queue.space(), threads * sizeof(float)};
  webgpu::Kernel work = wgsl_kernel(work_wgsl, "work", {"out"});
};

// The most reliable timer that was used. Timestamps are optional.
const char* best_timer(const Readings& got) {
  if (got.has(events)) return events;
  return got.has(timestamps) ? timestamps : with_wait;
}

template <class Work>
void measure(Bench& bench) {
  const Work gpu(bench);
  int n = 0;
  for (const int rounds : {3'000, 10'000, 30'000, 100'000, 300'000}) {
    n = bench.readings.scaled(rounds);
    bench.add(0, no_wait, n, bench.median_ms([&] {
      // [0] Wrong: no synchronisation
      const double begin = now_ms();
      gpu.launch(n);
      const double ms = now_ms() - begin;
      // [end]
      gpu.wait();
      return ms;
    }));
    bench.add(0, with_wait, n, bench.median_ms([&] {
      // [0] With synchronisation
      const double begin = now_ms();
      gpu.launch(n);
      gpu.wait();
      return now_ms() - begin;
      // [end]
    }));
    if (bench.gpu().has_timestamps) {
      bench.add(0, Work::device_timer, n,
                bench.median_ms([&] { return gpu.device_ms(n); }));
    }
    require_correct(is_chain(gpu.result(), n), "the kernel");
  }

  volatile float seed = 0;
  std::vector<double> cpu_ms;
  const Estimate total = bench.median_ms([&] {
    // [1] The CPU works while the kernel runs
    const double begin = now_ms();
    gpu.launch(n);
    cpu_ms.push_back(wall_ms([&] { seed = chain(seed, 400'000); }));
    gpu.wait();
    return now_ms() - begin;
    // [end]
  });
  require_correct(close_to(seed, 1, 1e-3), "the CPU's loop");
  const Estimate kernel = bench.readings.last(best_timer(bench.readings));
  bench.add(1, "total", total);
  bench.add(1, "kernel", kernel);
  bench.add(1, subtracted, {std::max(total.value - kernel.value, 0.0)});
  bench.add(1, cpu_work, Estimate::median_of(cpu_ms));
}

void on_gpu(Bench& bench) {
#if MOTES_CUDA
  if (bench.backend == Backend::gpu) {
    measure<CudaWork>(bench);
    return;
  }
#endif
  measure<WebgpuWork>(bench);
}

const char* explain_launch(const Readings& got, bool returned_early) {
  if (returned_early) {
    return "A launch only queues the kernel and returns, so that timer "
           "measured the time to queue it.";
  }
  return got.api == cuda_api
             ? "Here the launch waited for the kernel, as it does under a "
               "profiler or with CUDA_LAUNCH_BLOCKING=1. Usually it "
               "returns at once."
             : "Here the launch took a large part of the kernel's time. "
               "Usually it returns at once.";
}

Sentences explain(const Readings& got) {
  if (!got.has(no_wait)) return {};
  const std::string_view best = best_timer(got);
  const Estimate true_growth = got.last(best) / got.first(best);
  const Estimate false_growth = got.last(no_wait) / got.first(no_wait);
  const Estimate share = got.last(no_wait) / got.last(best);
  const Estimate in_turn = got.last("kernel") + got.last(cpu_work);
  const Estimate overlap = in_turn / got.last("total");
  Sentences said{
      got.conclude(
          "the timers", {true_growth, false_growth},
          fmt::format(
              "With 100 times the work, {} measured {} as "
              "long. The host timer without synchronisation "
              "measured {} as long: {}, against the true {}.",
              best == with_wait ? "the synchronised host timer" : best,
              times(true_growth), times(false_growth),
              format_ms(got.last(no_wait).value),
              format_ms(got.last(best).value))),
      got.conclude("the launch", {share},
                   explain_launch(got, share.value < 0.2),
                   share.differs_from(0.2)),
      got.conclude(
          "overlapping work", {overlap},
          fmt::format("Total minus kernel time leaves {}, although the CPU "
                      "worked for {}. The two ran concurrently, so their "
                      "times do not add up.",
                      format_ms(got.last(subtracted).value),
                      format_ms(got.last(cpu_work).value)),
          overlap.low() > 1)};
  if (best == with_wait) {
    said.emplace_back(
        "This adapter has no timestamp queries, so the kernel's times "
        "include its launch and the wait for it.");
  }
  return said;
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
  return {
      .name = "async-launch",
      .question =
          "A kernel gets 100 times the work. What does a timer around its "
          "launch read?",
      .predictions = {"100 times as much", "About 10 times as much",
                      "The same"},
      .figures = {{Figure::Kind::lines, "One kernel, different timers",
                   "ms", "iterations"},
                  {Figure::Kind::bars, "Total time and its parts"}},
      .explain = explain,
      .answer = answer,
      .on_gpu = on_gpu,
      .needs = Lesson::Needs::any_api};
}

}  // namespace motes::lessons
