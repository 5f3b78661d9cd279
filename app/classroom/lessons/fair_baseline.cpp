#include <fmt/format.h>

#include <array>
#include <cmath>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"
#include "sim/models/gravity/law.hpp"

namespace motes::lessons {
namespace {
namespace fair_baseline {

constexpr int count = 8192;
constexpr std::array baselines{"CPU imitating GPU threads", "CPU, scalar",
                               "CPU, all threads", "CPU, threads and SIMD"};

// Times a step of the nbody model.
void measure_step(Bench& bench, Backend backend, const std::string& name) {
  const SimulationConfig config = bench.config("plummer", count, backend);
  Simulation simulation(config);
  Cluster(config).check(simulation.accelerations(), name);
  bench.add(0, name, bench.step_ms(simulation));
}

void on_gpu(Bench& bench) {
  measure_step(bench, bench.backend, bench.readings.processor());
}

// [0] One GPU thread's work, as it is often ported
void imitate(int block, int thread, const Cluster& in, Float4* a) {
  const int i = block * 256 + thread;
  a[i] = {};
  for (const Float4& other : in.points) {
    const float x = other.x - in.points[i].x;
    const float y = other.y - in.points[i].y;
    const float z = other.z - in.points[i].z;
    const float r2 = x * x + y * y + z * z;
    const float r = std::sqrt(r2 + in.softening * in.softening);
    a[i].x += other.w * x / (r * r * r);
    a[i].y += other.w * y / (r * r * r);
    a[i].z += other.w * z / (r * r * r);
  }
}
// [end]

// The force law that the cpu-scalar backend uses.
Vec3<float> scalar_sum(const Cluster& in, std::int64_t i) {
  const Vec3<float> own{in.points[i].x, in.points[i].y, in.points[i].z};
  Vec3<float> sum{0, 0, 0};
  for (const Float4& other : in.points) {
    const gravity::PointMass<float> source{{other.x, other.y, other.z},
                                           other.w};
    sum += gravity::attraction(own, source, in.softening * in.softening);
  }
  return sum;
}

void on_cpu(Bench& bench) {
  const SimulationConfig config =
      bench.config("plummer", count, Backend::cpu_scalar);
  const Cluster cluster(config);
  std::vector<Float4> found(count);
  bench.add(0, baselines[0], bench.median_ms([&] {
    return wall_ms([&] {
      for (int k = 0; k < count; ++k)
        imitate(k / 256, k % 256, cluster, found.data());
    });
  }));
  cluster.check(found, baselines[0]);
  measure_step(bench, Backend::cpu_scalar, baselines[1]);

  std::vector<Vec3<float>> sums(count);
  bench.add(0, baselines[2], bench.median_ms([&] {
    return wall_ms([&] {
      // [0] Scalar code, on all threads
      cpu::for_pieces(bench.machine.threads, count, [&](auto i) {
        sums[i] = scalar_sum(cluster, i);
        return true;
      });
      // [end]
    });
  }));
  cluster.check(sums, baselines[2]);
  measure_step(bench, Backend::cpu, baselines[3]);
}

Sentences explain(const Readings& got) {
  Sentences said;
  const std::string gpu = got.processor();
  if (got.has(gpu)) {
    std::string list;
    std::vector<Estimate> speed_ups;
    for (const char* baseline : baselines) {
      speed_ups.push_back(got.last(baseline) / got.last(gpu));
      list += fmt::format("{}{} than \"{}\"", list.empty() ? "" : "; ",
                          describe_speed_up(speed_ups.back()), baseline);
    }
    said.push_back(got.conclude(
        "the " + gpu + "'s speed-up", speed_ups,
        fmt::format("One {} time, {}, gives four different speed-ups: {}.",
                    gpu, format_ms(got.last(gpu).value), list)));
  }
  const Estimate tuning = got.last(baselines[0]) / got.last(baselines[3]);
  said.push_back(
      got.conclude("the CPU baselines", {tuning},
                   fmt::format("With threads and SIMD, the same CPU was {} "
                               "than when it imitated GPU threads.",
                               describe_speed_up(tuning))));
  said.emplace_back(
      "A speed-up means nothing until its baseline is named.");
  return said;
}

Answer answer(const Readings& got) {
  // The GPU's time cancels, so the CPU's times alone decide it.
  return got.band_of(got.last(baselines[0]) / got.last(baselines[3]),
                     {{}, {}, {}, {2}});
}

}  // namespace fair_baseline
}  // namespace

Lesson fair_baseline_lesson() {
  using namespace fair_baseline;
  return {.name = "fair-baseline",
          .question =
              "A GPU sums gravity for 8,192 bodies. How many times faster "
              "is it "
              "than the CPU?",
          .predictions = {"About 10", "About 100", "Over 1,000",
                          "It depends on the baseline"},
          .figures = {{Figure::Kind::bars,
                       "The same forces, computed five ways"}},
          .explain = explain,
          .answer = answer,
          .on_cpu = on_cpu,
          .on_gpu = on_gpu,
          .needs = Lesson::Needs::any_api};
}

}  // namespace motes::lessons
