#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/lab/fits.hpp"
#include "sim/base/text.hpp"
#include "sim/models/gravity/checks/accuracy.hpp"
#include "sim/models/gravity/fmm/substitute.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/model_registry.hpp"

namespace motes::lessons {
namespace {
namespace algorithm {

struct Method {
  const char* model;
  const char* name;
  const char* work;  // its series in the second figure
};

constexpr Method direct{"nbody", "direct", "direct: N squared"};
constexpr Method barnes_hut{"tree", "tree", "tree: N log N"};
constexpr Method multipoles{"fmm", "multipoles", "multipoles: N"};

// [1] The loops count their own arithmetic
double flops_per_body(Simulation& simulation) {
  simulation.timeline().take();
  simulation.step();
  double flops = 0;
  for (const Span& span : simulation.timeline().take())
    flops += span.task.work.flops;
  return flops / static_cast<double>(simulation.config().count);
}
// [end]

// Raises the count until a step takes too long for a lesson.
void measure(Bench& bench, Backend backend, const Method& method,
             double longest_ms) {
  const bool on_gpu = backend->is_gpu;
  const std::string name = fmt::format(
      "{}, {}", on_gpu ? bench.readings.processor() : "CPU", method.name);
  for (const int count :
       {1'000, 3'000, 10'000, 30'000, 100'000, 300'000, 1'000'000}) {
    // [0] Only the model and the processor differ
    const SimulationConfig plummer =
        bench.config("plummer", count, backend);
    Simulation simulation(
        with_model(plummer, builtin_models().find(method.model)));
    const Estimate ms = bench.step_ms(simulation);
    // [end]
    bench.add(0, name, count, ms);
    if (!on_gpu)
      bench.add(1, method.work, count, {flops_per_body(simulation)});
    if (count == 10'000) {
      const ForceError error = force_error(simulation).value();
      require_correct(error.p99 < 0.01, name);
      bench.readings.facts[name] = error.p50;
    }
    if (ms.value > longest_ms && count >= 10'000) break;
  }
}

void on_gpu(Bench& bench) {
  measure(bench, bench.backend, direct, 70);
  measure(bench, bench.backend, barnes_hut, 20);
  // A backend without multipoles would run the tree in their place.
  if (model_that_runs("fmm", bench.backend) == "fmm")
    measure(bench, bench.backend, multipoles, 20);
}

void on_cpu(Bench& bench) {
  measure(bench, Backend::cpu, direct, 20);
  measure(bench, Backend::cpu, barnes_hut, 150);
  measure(bench, Backend::cpu, multipoles, 100);
}

// The power of N by which a step's arithmetic grew, between the two
// largest counts.
double exponent_of(const Readings& got, const Method& method) {
  std::vector<Reading> points = got.points;
  std::erase_if(points, [&](const Reading& point) {
    return point.series != method.work;
  });
  const Reading& before = points.at(points.size() - 2);
  return 1 + std::log(points.back().y / before.y) /
                 std::log(points.back().x / before.x);
}

std::string contest(const Readings& got, const std::string& challenger,
                    const std::string& baseline) {
  using Outcome = CurveComparison::Outcome;
  const CurveComparison result = compare_curves(
      got.curve(baseline), got.curve(challenger), &CurvePoint::kernel_ms);
  const std::string topic =
      fmt::format(R"("{}" against "{}")", challenger, baseline);
  if (result.outcome == Outcome::undecided)
    return got.conclude(topic, {}, "", false);
  if (result.outcome == Outcome::crossover) {
    return got.conclude(
        topic, {},
        fmt::format(R"("{}" overtook "{}" at about {} bodies ({} to {}).)",
                    challenger, baseline, format_rough(result.count),
                    format_rough(result.low), format_rough(result.high)));
  }
  const Estimate speed_up = got.at(baseline, result.last_count) /
                            got.at(challenger, result.last_count);
  return got.conclude(
      topic, {speed_up},
      fmt::format("At {} bodies, the largest count measured reliably for "
                  "both, \"{}\" was {} than \"{}\".",
                  format_short(result.last_count), challenger,
                  describe_speed_up(speed_up), baseline));
}

Sentences explain(const Readings& got) {
  Sentences said{contest(got, "CPU, tree", "CPU, direct"),
                 contest(got, "CPU, multipoles", "CPU, tree")};
  if (const std::string gpu = got.processor(); got.has(gpu + ", direct")) {
    said = {
        contest(got, "CPU, tree", gpu + ", direct"),
        contest(got, gpu + ", tree", gpu + ", direct"),
        got.has(gpu + ", multipoles")
            ? contest(got, gpu + ", multipoles", gpu + ", tree")
            : "Motes has no multipole method in WebGPU. " + said.back()};
  }
  said.push_back(fmt::format(
      "At the largest counts, a step's arithmetic grew as N^{:.2f} for "
      "the direct sum, N^{:.2f} for the tree and N^{:.2f} for the fast "
      "multipole method, in which whole cells act on whole cells.",
      exponent_of(got, direct), exponent_of(got, barnes_hut),
      exponent_of(got, multipoles)));
  if (exponent_of(got, multipoles) < 0.95) {
    said.back() +=
        " That is less than N because, as bodies crowd within "
        "the softening length, nearer cells can be used whole.";
  }
  if (exponent_of(got, barnes_hut) > 1.2) {
    said.back() +=
        " The tree is not yet down to N log N: with few bodies it is "
        "almost a direct sum.";
  }
  said.push_back(fmt::format(
      "With enough bodies, N log N beats N squared on any hardware, and N "
      "beats both. The price at 10,000 bodies was a median force error of "
      "{:.1e} for the tree and {:.1e} for the multipoles, against {:.1e} "
      "for the direct sum.",
      got.facts.at("CPU, tree"), got.facts.at("CPU, multipoles"),
      got.facts.at("CPU, direct")));
  return said;
}

Answer answer(const Readings& got) {
  if (!got.has("GPU, direct")) return {};
  // The tree must win with the most bodies, and lose with the fewest.
  const Estimate few = got.first("CPU, tree") / got.first("GPU, direct");
  const double most =
      std::min(got.last_x("CPU, tree"), got.last_x("GPU, direct"));
  const Estimate many =
      got.at("CPU, tree", most) / got.at("GPU, direct", most);
  if (!few.usable() || few.low() <= 1) return {};
  // "Never" cannot be measured: the tree may win beyond the largest count.
  return got.band_of(many, {{}, {}, {0, 1}});
}

}  // namespace algorithm
}  // namespace

Lesson algorithm_lesson() {
  using namespace algorithm;
  return {
      .name = "algorithm",
      .question =
          "The GPU sums every pair; the CPU uses a tree. Can the CPU win?",
      .predictions = {"Never", "For few bodies", "For many bodies"},
      .figures = {{Figure::Kind::lines, "A step of a star cluster", "ms",
                   "bodies"},
                  {Figure::Kind::lines, "Arithmetic per body in one step",
                   "flops", "bodies"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu,
      .on_gpu = on_gpu,
      .needs = Lesson::Needs::any_api};
}

}  // namespace motes::lessons
