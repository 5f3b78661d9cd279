#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "app/classroom/lessons/webgpu_support.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace transfers {

constexpr int full_count = 1 << 24;
constexpr auto cpu_baseline = "CPU, all threads";
constexpr auto alone = "the kernel alone";
constexpr auto pageable = "with pageable copies";
constexpr auto pinned = "with pinned copies";
constexpr auto overlapped = "in chunks, on streams";
constexpr auto resident = "staying for 100 steps, each";
constexpr auto no_timestamps = "timed to completion";

#if MOTES_CUDA
// [0 CUDA] The kernel
__global__ void add_one(float* x) {
  x[cuda::thread_index()] += 1;
}
// [end]

void add_one_in_cuda(Queue& queue, const Buffer& x, int steps) {
  auto* const stream = static_cast<cudaStream_t>(queue.native_handle());
  const auto blocks = static_cast<int>(x.bytes() / sizeof(float) / 256);
  for (int k = 0; k < steps; ++k)
    add_one<<<blocks, 256, 0, stream>>>(x.data<float>());
  check(cudaGetLastError(), "launching a kernel");
}
#endif

constexpr auto add_one_wgsl = R"(
var<storage, read_write> x: array<f32>;

// [0 WebGPU] The kernel, in WGSL
@compute @workgroup_size(group_size)
fn add_one(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i < launch.count { x[i] += 1; }
}
// [end]
)";

struct AddOneInWebgpu {
  void operator()(Queue& queue, const Buffer& x, int steps) const {
    const auto threads = static_cast<int>(x.bytes() / sizeof(float));
    for (int k = 1; k <= steps; ++k) {
      as_webgpu(queue).dispatch(kernel, threads, {}, {x});
      // A desktop cannot draw during a submission, so keep each short.
      if (k % 10 == 0) as_webgpu(queue).submit();
    }
  }

  webgpu::Kernel kernel = wgsl_kernel(add_one_wgsl, "add_one", {"x"});
};

// Times `work`, which adds `steps` to each number in `host`.
void measure(Bench& bench, const char* name, const Buffer& host, int steps,
             const std::function<void()>& work) {
  host.clear();
  float expected = 0;
  const Estimate ms = bench.median_ms([&] {
    expected += static_cast<float>(steps);
    return wall_ms(work);
  });
  const std::span values(host.data<float>(), host.bytes() / sizeof(float));
  require_correct(
      std::ranges::count(values, expected) == std::ssize(values), name);
  bench.add(0, name, ms * (1.0 / steps));
}

#if MOTES_CUDA
// A chunk's stream, and events around its three stages.
struct Chunk {
  explicit Chunk(int device) : queue(device) {}

  void round_trip(float* host, float* x, int n) const {
    events[0].record(queue.stream());
    queue.copy(x, host, n * sizeof(float));
    events[1].record(queue.stream());
    add_one<<<n / 256, 256, 0, queue.stream()>>>(x);
    events[2].record(queue.stream());
    queue.copy(host, x, n * sizeof(float));
    events[3].record(queue.stream());
  }

  cuda::Queue queue;
  std::array<Event, 4> events;
};

void measure_streams(Bench& bench, const Buffer& on_host,
                     const Buffer& on_device) {
  auto* const host = on_host.data<float>();
  auto* const x = on_device.data<float>();
  std::vector<std::unique_ptr<Chunk>> chunks(8);
  for (auto& chunk : chunks) chunk = std::make_unique<Chunk>(bench.device);
  measure(bench, overlapped, on_host, 1, [&] {
    // [1 CUDA] Each chunk has a stream of its own
    const int n = full_count / 8;
    for (int k = 0; k < 8; ++k)
      chunks[k]->round_trip(host + k * n, x + k * n, n);
    wait_for_gpu();
    // [end]
  });
  const Event& origin = chunks[0]->events[0];
  constexpr std::array stages{"upload", "kernel", "download"};
  for (const auto& chunk : chunks) {
    for (std::size_t k = 0; k < 3; ++k)
      bench.add(1, stages.at(k), chunk->events.at(k).ms_since(origin),
                {chunk->events.at(k + 1).ms_since(origin)});
  }
}
#endif

void measure_vertex_transfers(Bench& bench) {
  const Transfer copy = bench.backend->has_pinned_memory
                            ? Transfer::pinned
                            : Transfer::pageable;
  for (const Transfer mode :
       {Transfer::round_trip, copy, Transfer::interop}) {
    if (!has_transfer(bench.backend, mode)) continue;
    SimulationConfig config =
        bench.config("tidal", 2'000'000, bench.backend);
    config.execution.transfer = mode;
    bench.check_cancelled();
    if (const auto ms = bench.services.step_with_transfer_ms(config, false))
      bench.add(2, std::string(name_of(mode)), *ms);
  }
}

void on_gpu(Bench& bench) {
  const std::shared_ptr<Device> device = bench.open_gpu();
  const std::unique_ptr<Queue> queue = device->make_queue();
  const AddOne launch = add_one_on(bench.backend);
  const std::size_t bytes =
      bench.readings.scaled(full_count) * sizeof(float);
  const Buffer x(device->memory(), bytes);
  x.clear();
  bench.add(0, alone, bench.median_ms([&] {
    return time_on(*queue, [&] { launch(*queue, x, 1); });
  }));
  if (!bench.gpu().has_timestamps) bench.readings.facts[no_timestamps] = 1;

  const auto with_copies = [&](const char* name, const Buffer& host,
                               int steps) {
    measure(bench, name, host, steps, [&] {
      // [0] With its copies
      queue->copy(x, host, bytes);
      launch(*queue, x, steps);
      queue->copy(host, x, bytes);
      queue->wait();
      // [end]
    });
  };
  with_copies(pageable, Buffer(host_space(), bytes), 1);
  const Buffer fastest(device->pinned_memory(), bytes);
  if (bench.backend->has_pinned_memory) with_copies(pinned, fastest, 1);
#if MOTES_CUDA
  if (bench.backend == Backend::gpu) measure_streams(bench, fastest, x);
#endif
  with_copies(resident, fastest, 100);
  measure_vertex_transfers(bench);
}

void on_cpu(Bench& bench) {
  const int count = bench.readings.scaled(full_count);
  std::vector<float> x(count);
  float expected = 0;
  bench.add(0, cpu_baseline, bench.median_ms([&] {
    ++expected;
    return wall_ms([&] {
      cpu::for_shares(bench.machine.threads, 0, count, 1024,
                      [&](std::int64_t begin, std::int64_t end) {
                        for (std::int64_t i = begin; i < end; ++i)
                          x[i] += 1;
                      });
    });
  }));
  require_correct(all_are(x, expected), cpu_baseline);
}

std::string compare(const Readings& got, const std::string& subject,
                    const char* series, const char* baseline,
                    const char* than) {
  const Estimate speed_up = got.last(baseline) / got.last(series);
  return got.conclude(quote(series_label(series)), {speed_up},
                      fmt::format("{} {} than {}.", subject,
                                  describe_speed_up(speed_up), than));
}

std::string explain_faster_copies(const Readings& got) {
  if (!got.has(pinned)) {
    return "WebGPU has no pinned memory, so each copy passes through a "
           "staging buffer. It also has only one queue, so there are no "
           "streams on which to overlap the copies.";
  }
  return compare(got, "Pinned memory was", pinned, pageable,
                 "pageable memory") +
         " " +
         compare(got,
                 "Chunks on several streams, which can copy in both "
                 "directions at once, were",
                 overlapped, pinned, "one stream");
}

std::string explain_drawing(const Readings& got) {
  if (got.has("interop") && got.api == webgpu_api) {
    return compare(got,
                   "A browser draws from the buffer that the kernel wrote. "
                   "That was",
                   "interop", "pageable",
                   "copying the vertices out and in");
  }
  if (got.has("interop")) {
    return compare(
        got, "Results need not leave the GPU to be drawn: interop was",
        "interop", "pinned", "pinned copies");
  }
  if (got.api == cuda_api) {
    return "Interop would draw the results without copying them, but it "
           "does not work here; `motes doctor` says why.";
  }
  std::string said =
      "WebGPU has no interop with OpenGL, so what OpenGL draws must be "
      "copied.";
  if (got.has("pageable")) {
    said += " " + compare(got, "Copying only the vertices was", "pageable",
                          "round-trip", "also copying the state both ways");
  }
  return said;
}

Sentences explain(const Readings& got) {
  if (!got.has(alone)) {
    const Estimate cpu = got.last(cpu_baseline);
    return {got.conclude(
        "the CPU", {cpu},
        fmt::format(
            "The CPU added 1 to 64 MiB of numbers in {}. Do not compare "
            "that with the recorded GPU, which is in a different machine.",
            format_ms(cpu.value)))};
  }
  const char* const timed_alone =
      got.facts.contains(no_timestamps)
          ? "Alone, but with its launch and wait, since there are no "
            "timestamp queries, the kernel was"
          : "Alone, the kernel was";
  return {compare(got, timed_alone, alone, cpu_baseline,
                  "the same machine's CPU on all its threads") +
              " " +
              compare(got, "With its copies, it was", pageable,
                      cpu_baseline, "the CPU"),
          explain_faster_copies(got),
          compare(got,
                  "Keeping the data on the " + got.processor() +
                      " for 100 steps was",
                  resident, cpu_baseline, "the CPU"),
          explain_drawing(got)};
}

Answer answer(const Readings& got) {
  if (!got.has(pageable)) return {};
  return got.band_of(got.last(cpu_baseline) / got.last(pageable),
                     {{2}, {1, 2}, {0, 1}});
}

}  // namespace transfers
}  // namespace

AddOne add_one_on([[maybe_unused]] Backend backend) {
#if MOTES_CUDA
  if (backend == Backend::gpu) return transfers::add_one_in_cuda;
#endif
  return transfers::AddOneInWebgpu();
}

Lesson transfers_lesson() {
  using namespace transfers;
  return {
      .name = "transfers",
      .question =
          "The GPU adds 1 to 16 million numbers. Counting the copies, does "
          "it "
          "beat the CPU?",
      .predictions = {"Easily", "Narrowly", "No"},
      .figures =
          {{Figure::Kind::bars, "One step"},
           {Figure::Kind::timeline,
            "Timeline of eight chunks on eight CUDA streams"},
           {Figure::Kind::bars,
            "A step of 2M particles, with the transfer of its vertices"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu,
      .on_gpu = on_gpu,
      .needs = Lesson::Needs::any_api};
}

}  // namespace motes::lessons
