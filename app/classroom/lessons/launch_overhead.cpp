#include <fmt/format.h>

#include <array>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"

namespace motes::lessons {
namespace {
namespace launch_overhead {

constexpr int steps = 32;
constexpr std::array<std::int64_t, 2> counts{5'000, 500'000};

enum class Launch : std::uint8_t { waiting, timed, plain, graphs };
constexpr std::array names{"a wait after each step",
                           "an event after each kernel", "kernel by kernel",
                           "as CUDA graphs"};

std::string series_of(Launch way, int figure) {
  return fmt::format("{}, {}",
                     format_short(static_cast<double>(counts.at(figure))),
                     names.at(static_cast<std::size_t>(way)));
}

// [0] The same steps, launched in four ways
void take_steps(Simulation& water, Launch way) {
  water.set_stage_timers(way <= Launch::timed);
  if (way == Launch::graphs) {
    water.queue_as_graphs(steps);  // cudaGraphLaunch
  } else {
    for (int k = 0; k < steps; ++k) {
      water.queue_step();  // kernel<<<...>>>, a few times
      if (way == Launch::waiting) water.finish();
    }
  }
  water.finish();  // cudaStreamSynchronize
}
// [end]

// A step's cost changes as the water moves, so each sample takes the same
// steps. Returns the kinetic energy after them.
double measure(Bench& bench, Launch way, int figure) {
  Simulation water(
      bench.config("dam-break", counts.at(figure), Backend::gpu));
  water.warm_up(20);
  State start;
  water.copy_state_to(start);
  std::vector<double> ms;
  for (int batch = 0; batch < 15; ++batch) {
    bench.check_cancelled();
    water.restore(start);
    water.step();
    ms.push_back(wall_ms([&] { take_steps(water, way); }) / steps);
    water.timeline().take();
  }
  bench.add(figure, series_of(way, figure), Estimate::median_of(ms));
  return water.totals().kinetic_energy();
}

void on_gpu(Bench& bench) {
  for (const int figure : {0, 1}) {
    const double energy = measure(bench, Launch::waiting, figure);
    for (const Launch way : {Launch::timed, Launch::plain, Launch::graphs})
      require_correct(measure(bench, way, figure) == energy,
                      series_of(way, figure));
  }
}

Estimate gain_over(const Readings& got, Launch way, int figure) {
  return got.last(series_of(way, figure)) /
         got.last(series_of(Launch::graphs, figure));
}

Sentences explain(const Readings& got) {
  if (!got.has(series_of(Launch::graphs, 0))) return {};
  const Estimate over_waiting = gain_over(got, Launch::waiting, 0);
  const Estimate over_plain = gain_over(got, Launch::plain, 0);
  const Estimate with_many = gain_over(got, Launch::waiting, 1);
  return {got.conclude(
              "launching short kernels", {over_waiting},
              fmt::format("With 5,000 particles, graphs were {} than "
                          "timing each kernel and waiting for each step.",
                          describe_speed_up(over_waiting))),
          "A launch, an event and a wait each cost some microseconds, "
          "however little the kernel does. A graph "
          "submits all of a step's kernels at once.",
          got.conclude("graphs alone", {over_plain},
                       fmt::format("Against plain launches, with no events "
                                   "and one wait, they were {}.",
                                   describe_speed_up(over_plain))),
          got.conclude(
              "launching long kernels", {with_many},
              fmt::format("With 500,000 particles, graphs were {} than "
                          "waiting for each step: the overhead is the "
                          "same, but the kernels are longer.",
                          describe_speed_up(with_many)))};
}

Answer answer(const Readings& got) {
  if (!got.has(series_of(Launch::graphs, 0))) return {};
  return got.band_of(gain_over(got, Launch::waiting, 0),
                     {{0, 1.1}, {1.2, 4}, {20}});
}

}  // namespace launch_overhead
}  // namespace

Lesson launch_overhead_lesson() {
  using namespace launch_overhead;
  return {
      .name = "launch-overhead",
      .question =
          "A step of 5,000 water particles is a few short kernels, each "
          "timed, and then a wait. How much faster are "
          "the same kernels as CUDA graphs?",
      .predictions = {"No faster", "Up to a few times", "A hundred times"},
      .figures = {{Figure::Kind::bars, "A step of 5,000 particles"},
                  {Figure::Kind::bars, "A step of 500,000 particles"}},
      .explain = explain,
      .answer = answer,
      .on_gpu = on_gpu};
}

}  // namespace motes::lessons
