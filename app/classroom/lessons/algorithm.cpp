#include <fmt/format.h>

#include <algorithm>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/lab/fits.hpp"
#include "sim/base/text.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/model_registry.hpp"
#include "sim/simulation/accuracy.hpp"

namespace motes::lessons {
namespace {
namespace algorithm {

// Raises the count until a step takes too long for a lesson.
void measure(Bench& bench, Backend backend, const char* model,
             const std::string& name, double longest_ms) {
  for (const int count :
       {1'000, 3'000, 10'000, 30'000, 100'000, 300'000, 1'000'000}) {
    // [0] Only the model and the processor differ
    const SimulationConfig plummer =
        bench.config("plummer", count, backend);
    Simulation simulation(
        with_model(plummer, builtin_models().find(model)));
    const Estimate ms = bench.step_ms(simulation);
    // [end]
    bench.add(0, name, count, ms);
    if (count == 10'000) {
      const ForceError error = force_error(simulation).value();
      require_correct(error.p99 < 0.01, name);
      bench.readings.facts[name] = error.p50;
    }
    if (ms.value > longest_ms && count >= 10'000) break;
  }
}

void on_gpu(Bench& bench) {
  measure(bench, Backend::gpu, "nbody", "GPU, direct", 70);
  measure(bench, Backend::gpu, "tree", "GPU, tree", 20);
}

void on_cpu(Bench& bench) {
  measure(bench, Backend::cpu, "nbody", "CPU, direct", 20);
  measure(bench, Backend::cpu, "tree", "CPU, tree", 150);
}

std::string contest(const Readings& got, const char* challenger,
                    const char* baseline) {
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
  Sentences said{contest(got, "CPU, tree", "CPU, direct")};
  if (got.has("GPU, direct"))
    said = {contest(got, "CPU, tree", "GPU, direct"),
            contest(got, "GPU, tree", "GPU, direct")};
  said.push_back(
      fmt::format("With enough bodies, N log N beats N squared on any "
                  "hardware. The price at 10,000 bodies was a median force "
                  "error of {:.1e}, against {:.1e} for the direct sum.",
                  got.facts.at("CPU, tree"), got.facts.at("CPU, direct")));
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
      "algorithm",
      "The GPU sums every pair; the CPU uses a tree. Can the CPU win?",
      {"Never", "For few bodies", "For many bodies"},
      {{Figure::Kind::lines, "A step of a star cluster", "ms", "bodies"}},
      explain,
      answer,
      on_cpu,
      on_gpu};
}

}  // namespace motes::lessons
