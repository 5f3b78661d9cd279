#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "sim/base/text.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/model_registry.hpp"

namespace motes::lessons {
namespace {
namespace portability {

struct Workload {
  const char* name;
  const char* scene;
  const char* model;
  int count;
  int steps;  // between two waits, as in a frame
};

constexpr std::array workloads{
    Workload{"test particles, 30M", "tidal", "field", 30'000'000, 10},
    Workload{"direct gravity, 131k", "plummer", "nbody", 131'072, 1},
    Workload{"tree gravity, 1M", "galaxies", "tree", 1'000'000, 1},
    Workload{"water, 1M", "dam-break", "fluid", 1'000'000, 10},
    Workload{"grains, 1M", "ball-pit", "grains", 1'000'000, 10}};
constexpr const Workload& direct = workloads[1];

struct Run {
  Estimate step_ms;
  double kinetic_energy = 0;
  double flops = 0;                       // of one step
  std::map<std::string, Estimate> tasks;  // their times in one step
};

void time_tasks(Simulation& simulation, Run& run) {
  std::map<std::string, std::vector<double>> samples;
  simulation.set_stage_timers(true);
  simulation.timeline().take();
  for (int k = 0; k < 9; ++k) {
    simulation.step();
    std::vector<TaskTotal> totals;
    add_by_task(totals, simulation.timeline().take());
    run.flops = 0;
    for (const TaskTotal& total : totals) {
      samples[total.task.name].push_back(total.ms);
      run.flops += total.task.work.flops;
    }
  }
  for (const auto& [name, ms] : samples)
    run.tasks[name] = Estimate::median_of(ms);
}

// A step's cost changes as the particles move, so both APIs take the same
// steps, and not as many as fit in some time.
Run run_on(const Bench& bench, Backend backend, const Workload& load) {
  Simulation simulation(without_history(
      with_model(bench.config(load.scene, load.count, backend),
                 builtin_models().find(load.model))));
  simulation.prime();
  simulation.set_stage_timers(false);
  std::vector<double> ms;
  for (int batch = 0; batch < 20; ++batch) {
    bench.check_cancelled();
    // [0] The same steps through either API
    const double begin = now_ms();
    for (int k = 0; k < load.steps; ++k) simulation.queue_step();
    simulation.finish();
    ms.push_back((now_ms() - begin) / load.steps);
    // [end]
  }
  ms.erase(ms.begin(), ms.begin() + 5);  // the warm-up
  Run run{
      Estimate::median_of(ms), simulation.totals().kinetic_energy(), 0, {}};
  time_tasks(simulation, run);
  return run;
}

std::string task_bar(std::string_view api, std::string_view task) {
  return fmt::format("{}: {}", api, task);
}

// Tasks that are a small part of the step are left out.
void add_tasks(Bench& bench, std::string_view api, const Run& run) {
  for (const auto& [name, ms] : run.tasks) {
    if (ms.value > 0.03 * run.step_ms.value)
      bench.add(1, task_bar(api, name), ms);
  }
}

void measure_models(Bench& bench) {
  std::array<Run, 2> worst;
  double least = HUGE_VAL;
  for (const Workload& load : workloads) {
    const Run cuda = run_on(bench, Backend::gpu, load);
    const Run webgpu = run_on(bench, Backend::webgpu, load);
    require_correct(
        close_to(webgpu.kinetic_energy, cuda.kinetic_energy, 0.05),
        load.name);
    const Estimate share = cuda.step_ms / webgpu.step_ms;
    bench.add(0, load.name, share * 100);
    auto& facts = bench.readings.facts;
    facts[fmt::format("{}: ms in CUDA", load.name)] = cuda.step_ms.value;
    facts[fmt::format("{}: ms in WebGPU", load.name)] =
        webgpu.step_ms.value;
    if (&load == &direct)
      facts["ratio of flops"] = webgpu.flops / cuda.flops;
    if (share.value < least) worst = {cuda, webgpu};
    least = std::min(least, share.value);
  }
  add_tasks(bench, cuda_api, worst[0]);
  add_tasks(bench, webgpu_api, worst[1]);
}

void measure_small_steps(Bench& bench, Backend backend) {
  for (const int count : {1'000, 10'000, 100'000, 1'000'000, 10'000'000}) {
    Simulation simulation(
        without_history(bench.config("tidal", count, backend)));
    simulation.set_stage_timers(false);
    bench.add(2, std::string(backend->api), count,
              bench.step_ms(simulation));
  }
}

void on_gpu(Bench& bench) {
  measure_models(bench);
  measure_small_steps(bench, Backend::gpu);
  measure_small_steps(bench, Backend::webgpu);
}

// The names of the workloads that kept the least and the most speed.
std::pair<const char*, const char*> extremes(const Readings& got) {
  const auto [worst, best] = std::ranges::minmax(
      workloads, {},
      [&](const Workload& load) { return got.last(load.name).value; });
  return {worst.name, best.name};
}

std::string explain_direct_sum(const Readings& got) {
  const Estimate share = got.last(direct.name);
  const double ratio = got.facts.at("ratio of flops");
  return got.conclude(
      "direct gravity", {share},
      fmt::format("In direct gravity, CUDA's threads share each pair's "
                  "result by warp shuffles. Not every WebGPU adapter has "
                  "those, so that kernel computes each pair twice. It does "
                  "{:.2f} times the arithmetic, which alone would leave it "
                  "{:.0f}% of the speed; it had {:.0f}%.",
                  ratio, 100 / ratio, share.value));
}

// The task that took WebGPU the longest in its worst workload.
std::string explain_worst(const Readings& got) {
  const std::string prefix = task_bar(webgpu_api, "");
  Reading longest;
  for (const Reading& point : got.points) {
    if (point.series.starts_with(prefix) && point.y > longest.y)
      longest = point;
  }
  const std::string task = longest.series.substr(prefix.size());
  std::vector<Estimate> evidence{got.last(longest.series)};
  std::string said =
      fmt::format("In {}, WebGPU's longest task was \"{}\", at {}",
                  quote(extremes(got).first), task, format_ms(longest.y));
  if (const std::string bar = task_bar(cuda_api, task); got.has(bar)) {
    evidence.push_back(got.last(bar));
    said += ", against CUDA's " + format_ms(evidence.back().value);
  }
  return got.conclude("the tasks", evidence, said + ".");
}

Sentences explain(const Readings& got) {
  if (!got.has(direct.name)) return {};
  const auto [worst, best] = extremes(got);
  const std::string caveat =
      "This compares two versions of Motes on one card and driver. A "
      "better kernel on either side would change it.";
  const Estimate few = got.first(cuda_api) / got.first(webgpu_api);
  return {
      got.conclude("the models", {got.last(worst), got.last(best)},
                   fmt::format("On the same card, WebGPU had from {:.0f}% "
                               "of CUDA's speed ({}) to {:.0f}% ({}).",
                               got.last(worst).value, worst,
                               got.last(best).value, best)),
      explain_direct_sum(got), explain_worst(got),
      got.conclude("small steps", {few},
                   fmt::format("A step of 1,000 particles is little but "
                               "its launch and the wait for it. It took {} "
                               "in WebGPU, which is {} than CUDA's {}.",
                               format_ms(got.first(webgpu_api).value),
                               describe_speed_up(few),
                               format_ms(got.first(cuda_api).value))),
      caveat};
}

Answer answer(const Readings& got) {
  if (!got.has(direct.name)) return {};
  const auto [worst, best] = extremes(got);
  const Estimate spread = got.last(best) / got.last(worst);
  if (spread.value > 1.4) return got.band_of(spread, {{}, {}, {}, {1.4}});
  return got.band_of(got.last(worst), {{80}, {30, 65}, {0, 10}});
}

}  // namespace portability
}  // namespace

Lesson portability_lesson() {
  using namespace portability;
  return {.name = "portability",
          .question =
              "What does portability cost? On the same card, how much of "
              "CUDA's "
              "speed do the same models have in WebGPU?",
          .predictions = {"Nearly all", "About half", "Under a tenth",
                          "It depends on the model"},
          .figures = {{Figure::Kind::bars,
                       "WebGPU's speed, as a share of CUDA's", "%"},
                      {Figure::Kind::bars,
                       "One step of the model that lost the most"},
                      {Figure::Kind::lines,
                       "One step of test particles, waited for", "ms",
                       "particles"}},
          .explain = explain,
          .answer = answer,
          .on_gpu = on_gpu,
          .needs = Lesson::Needs::both_apis};
}

}  // namespace motes::lessons
