#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "app/classroom/lessons/webgpu_support.hpp"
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

std::string bar(const std::string& processor, int count) {
  return processor + ", " + format_count(count) + " particles";
}

// `Arrays` has run(steps), which returns when the steps are complete, and
// last_z(), which reads the last particle's z.
template <class Arrays>
void measure(Bench& bench, const std::string& processor) {
  const int base = bench.readings.scaled(base_count);
  for (const int count : {base, 4 * base}) {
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
  // The steps of a sample share one wait, which costs a GPU far more.
  const int per_sample =
      bench.on_gpu ? bench.readings.scaled(sizes.back()) : 1'000'000;
  for (const int count : sizes) {
    if (bench.on_gpu && count > per_sample) break;
    Arrays arrays(bench, count);
    const int steps = std::clamp(per_sample / count, 1, 100);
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
// [0 CUDA] On the GPU
__global__ void push(Float4* pos, const Float4* force, int n) {
  const auto i = cuda::thread_index();
  if (i < n) pos[i].z += force[i].z;
}
// [end]

struct CudaArrays {
  CudaArrays(const Bench& /*bench*/, int n)
      : count(n),
        pos(std::vector<Float4>(n)),
        force(std::vector<Float4>(n, {0, 0, 1, 0})) {}

  void run(int steps) const {
    // [1 CUDA] Every step is a launch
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
#endif

constexpr auto push_wgsl = R"(
var<storage, read_write> pos: array<vec4f>;
var<storage, read> force: array<vec4f>;

// [0 WebGPU] In WGSL
@compute @workgroup_size(group_size)
fn push(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i < launch.count { pos[i].z += force[i].z; }
}
// [end]
)";

struct WebgpuArrays {
  WebgpuArrays(const Bench& bench, int n)
      : any_queue(bench.open_gpu()->make_queue()),
        count(n),
        pos(Buffer::holding(queue.space(), std::vector<Float4>(n))),
        force(Buffer::holding(queue.space(),
                              std::vector<Float4>(n, {0, 0, 1, 0}))) {}

  void run(int steps) const {
    // So bound, an array may be larger than the adapter's largest binding.
    const auto p = webgpu::per_thread(pos, sizeof(Float4));
    const auto f = webgpu::per_thread(force, sizeof(Float4));
    // [1 WebGPU] Every step is a dispatch
    for (int k = 1; k <= steps; ++k) {
      queue.dispatch(push, count, {}, {p, f});
      if (k % 100 == 0) queue.submit();
    }
    queue.wait();
    // [end]
  }

  [[nodiscard]] float last_z() const {
    return pos.element<Float4>(count - 1).z;
  }

  std::unique_ptr<Queue> any_queue;
  webgpu::Queue& queue = as_webgpu(*any_queue);
  int count;
  Buffer pos;
  Buffer force;
  webgpu::Kernel push = wgsl_kernel(push_wgsl, "push", {"pos", "force"});
};

void on_gpu(Bench& bench) {
#if MOTES_CUDA
  if (bench.backend == Backend::gpu) {
    bench.readings.facts["threads that fit"] = max_resident_threads(bench);
    measure<CudaArrays>(bench, "GPU");
    return;
  }
#endif
  measure<WebgpuArrays>(bench, bench.readings.processor());
}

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

Estimate growth_on(const Readings& got, const std::string& processor) {
  const int base = got.scaled(base_count);
  return got.last(bar(processor, 4 * base)) /
         got.last(bar(processor, base));
}

std::string explain_growth(const Readings& got,
                           const std::string& processor) {
  const Estimate growth = growth_on(got, processor);
  return got.conclude(
      "the scaling on the " + processor, {growth},
      fmt::format("Four times the particles took the {} {} as long.",
                  processor, times(growth)));
}

std::string explain_overhead(const Readings& got) {
  const Estimate least = got.first(got.processor());
  std::string said = fmt::format("Even 100 particles cost the {} {} per ",
                                 got.processor(), format_ms(least.value));
  if (got.api == cuda_api) {
    said += fmt::format(
        "launch, and 104,200 are {:.0f}% of the threads that can be "
        "resident on it.",
        100 * base_count / got.facts.at("threads that fit"));
  } else {
    said += "dispatch, although 100 dispatches shared each submission.";
  }
  return got.conclude("the launch overhead", {least}, said);
}

std::string explain_crossover(const Readings& got) {
  using Outcome = CurveComparison::Outcome;
  const CurveComparison result = compare_curves(
      got.curve("CPU"), got.curve(got.processor()), &CurvePoint::kernel_ms);
  return got.conclude(
      "the crossover", {},
      result.outcome == Outcome::crossover
          ? fmt::format("With the data already in its memory, the {} was "
                        "faster from about {} particles ({} to {}).",
                        got.processor(), format_rough(result.count),
                        format_rough(result.low), format_rough(result.high))
          : fmt::format("There was no crossover: at {} particles the {} "
                        "was still {}.",
                        format_short(result.last_count), got.processor(),
                        result.outcome == Outcome::ends_slower ? "slower"
                                                               : "faster"),
      result.outcome != Outcome::undecided);
}

Sentences explain(const Readings& got) {
  Sentences said{explain_growth(got, "CPU")};
  if (got.has(got.processor())) {
    said.push_back(explain_growth(got, got.processor()));
    said.push_back(explain_overhead(got));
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
  return got.band_of(growth_on(got, "GPU"), {{2.8}, {1.4, 2.8}, {0, 1.4}});
}

}  // namespace small_n
}  // namespace

Lesson small_n_lesson() {
  using namespace small_n;
  return {
      .name = "small-n",
      .question =
          "pos.z += force.z, 10,000 times. How much longer does the GPU "
          "take for four times the 104,200 particles?",
      .predictions = {"Four times", "About twice", "Hardly longer"},
      .figures = {{Figure::Kind::bars, "10,000 steps"},
                  {Figure::Kind::lines, "One step, at every size", "ms",
                   "particles"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu,
      .on_gpu = on_gpu,
      .needs = Lesson::Needs::any_api};
}

}  // namespace motes::lessons
