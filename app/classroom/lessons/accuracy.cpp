#include <fmt/format.h>

#include <array>
#include <cmath>

#include "app/classroom/lessons/catalogue.hpp"
#include "sim/models/gravity/checks/accuracy.hpp"
#include "sim/simulation/diagnostics.hpp"

namespace motes::lessons {
namespace {
namespace accuracy {

constexpr std::array checkpoints{1, 10, 100, 300, 1'000, 3'000, 10'000};

void run_to(const Bench& bench, Simulation& simulation, int steps) {
  while (std::lround(simulation.time() /
                     simulation.config().step_length()) < steps) {
    simulation.step();
    simulation.timeline().take();
  }
  bench.check_cancelled();
}

// The same cluster on two backends, which round their sums differently.
void measure_separation(Bench& bench, Backend backend, const char* name) {
  // [1] The same bodies, the same force law
  Simulation one(bench.config("plummer", 128, Backend::cpu_scalar));
  Simulation other(bench.config("plummer", 128, backend));
  // [end]
  for (const int steps : checkpoints) {
    run_to(bench, one, steps);
    run_to(bench, other, steps);
    const std::vector<Body> a = one.bodies();
    const std::vector<Body> b = other.bodies();
    double apart = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
      apart += length(a[i].position - b[i].position) /
               static_cast<double>(a.size());
    require_correct(steps > 10 || apart < 1e-5, name);
    bench.add(1, name, steps, {apart});
  }
  require_correct(force_error(other).value().p99 < 1e-4, name);
}

void on_gpu(Bench& bench) {
  measure_separation(bench, Backend::gpu, "GPU against scalar CPU");
}

double energy_of(const Simulation& simulation) {
  const Diagnostics now = diagnose(simulation);
  return now.totals.kinetic_energy() + now.potential_energy.value();
}

void on_cpu(Bench& bench) {
  for (const char* integrator : {"euler", "leapfrog"}) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      // [0] Three bodies on a figure-eight orbit
      SimulationConfig config =
          bench.config("figure-eight", 3, Backend::cpu);
      config.parameters.set("dt", 0.0002);
      config.parameters.set("integrator", integrator);
      config.precision = precision;
      // [end]
      Simulation simulation(config);
      const double start = energy_of(simulation);
      require_correct(close_to(start, -1.28714199, 1e-6),
                      "the figure eight");
      for (const int steps : {100, 1'000, 10'000, 100'000}) {
        run_to(bench, simulation, steps);
        bench.add(0, fmt::format("{}, {}", integrator, name_of(precision)),
                  steps, {std::abs(energy_of(simulation) / start - 1)});
      }
    }
  }
  measure_separation(bench, Backend::cpu, "SIMD against scalar CPU");
}

// These are errors and not timings, so they have no noise.
Sentences explain(const Readings& got) {
  const char* const pair = got.has("GPU against scalar CPU")
                               ? "GPU against scalar CPU"
                               : "SIMD against scalar CPU";
  const double euler = got.last("euler, f64").value;
  const double leapfrog = got.last("leapfrog, f32").value;
  return {
      fmt::format(
          "After 100,000 steps, the relative energy error was {:.1e} with "
          "Euler in f64, and {:.1e} with leapfrog in f32. {}",
          euler, leapfrog,
          leapfrog < euler
              ? "The integrator mattered more than the precision."
              : "Here the precision mattered more than the integrator."),
      fmt::format("With leapfrog in f64 it was {:.1e}. More digits help "
                  "only once the integrator's own error is small.",
                  got.last("leapfrog, f64").value),
      fmt::format(
          "{}: in a cluster of size 1, the same bodies were on average "
          "{:.1e} apart after 10 steps, and {:.1e} after 10,000. The "
          "forces of both runs agree with a float64 sum.",
          pair, got.at(pair, 10).value, got.last(pair).value),
      "The two backends round differently, and chaos amplifies any "
      "difference. Compare positions after a few steps, or compare "
      "conserved quantities, but never positions after a long run."};
}

Answer answer(const Readings& got) {
  const double ratio =
      got.last("euler, f64").value / got.last("leapfrog, f32").value;
  if (ratio > 2) return 1;
  return ratio < 0.5 ? 0 : 2;
}

}  // namespace accuracy
}  // namespace

Lesson accuracy_lesson() {
  using namespace accuracy;
  return {
      .name = "accuracy",
      .question =
          "Which conserves an orbit's energy better: Euler in float64, or "
          "leapfrog in float32?",
      .predictions = {"Euler in float64", "Leapfrog in float32",
                      "They are alike"},
      .figures = {{Figure::Kind::lines, "Energy error", "relative",
                   "steps"},
                  {Figure::Kind::lines, "Two correct runs diverge", "apart",
                   "steps"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu,
      .on_gpu = on_gpu};
}

}  // namespace motes::lessons
