#include <fmt/format.h>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "app/classroom/lessons/threads.hpp"

namespace motes::lessons {
namespace {
namespace load_balance {

constexpr int n = 4096;
constexpr auto serial = "one thread";
constexpr auto equal = "equal shares of rows";
constexpr auto on_demand = "rows on demand";

// Particle i is at x = i, so the sum is the harmonic number of i.
float row(int i) {
  // [1] Row i has i pairs
  float sum = 0;
  for (int j = 0; j < i; ++j) {
    sum += 1 / static_cast<float>(i - j);
  }
  // [end]
  return sum;
}

// Returns the time at which each thread finished.
std::vector<double> share_equally(std::vector<float>& out, int threads) {
  std::vector<double> finished_ms(threads);
  const double start_ms = now_ms();
#pragma omp parallel num_threads(threads)
  {
    // [0] Equal shares of rows
#pragma omp for schedule(static) nowait
    for (int i = 0; i < n; ++i) out[i] = row(i);
    // [end]
    finished_ms[omp_get_thread_num()] = now_ms() - start_ms;
  }
  return finished_ms;
}

void share_on_demand(std::vector<float>& out, int threads) {
#pragma omp parallel num_threads(threads)
  {
    // [0] 16 rows at a time, on demand
#pragma omp for schedule(dynamic, 16) nowait
    for (int i = 0; i < n; ++i) out[i] = row(i);
    // [end]
  }
}

void on_cpu(Bench& bench) {
  const int threads = choose_threads(bench);
  std::vector<float> out(n);
  const auto measure = [&](const char* name, const auto& work) {
    std::ranges::fill(out, 0.0F);
    bench.add(
        0, name,
        bench.median_ms([&] { return wall_ms(work); }, threads_budget_ms));
    double harmonic = 0;
    for (int i = 1; i < n; ++i) {
      harmonic += 1.0 / i;
      require_correct(close_to(out[i], harmonic), name);
    }
  };
  std::vector<std::vector<double>> runs;
  measure(serial, [&] { share_equally(out, 1); });
  measure(equal, [&] { runs.push_back(share_equally(out, threads)); });
  measure(on_demand, [&] { share_on_demand(out, threads); });

  // The timeline is that of the median run.
  std::ranges::sort(runs, {},
                    [](const auto& run) { return std::ranges::max(run); });
  const std::vector<double>& typical = runs[runs.size() / 2];
  for (const double ms : typical) {
    bench.add(1, "working", 0, {ms});
    bench.add(1, "idle", ms, {std::ranges::max(typical)});
  }
}

Answer answer(const Readings& got) {
  if (on_one_core(got)) return {};
  return got.band_of(got.last(equal) / got.last(on_demand),
                     {{0, 0.9}, {0.9, 1.1}, {1.1}});
}

Sentences explain(const Readings& got) {
  const std::string rule =
      "A parallel loop lasts as long as its busiest thread. Divide the "
      "work and not the iterations. A GPU does the same when it hands out "
      "many small blocks.";
  if (on_one_core(got))
    return {
        "This machine offers one core, so one thread did every row under "
        "both schedules. An imbalance needs two cores.",
        rule};
  const double threads = got.facts.at("threads");
  const Estimate fixed = got.last(serial) / got.last(equal);
  const Estimate gain = got.last(equal) / got.last(on_demand);
  return {
      got.conclude(
          "equal shares", {fixed},
          fmt::format(
              "With equal shares of rows, {:g} threads were {} than one.",
              threads, describe_speed_up(fixed))) +
          fmt::format(" The last thread's rows hold {:.0f}% of the pairs, "
                      "and a fair share is {:.0f}%.",
                      100 * (2 * threads - 1) / (threads * threads),
                      100 / threads),
      got.conclude(
          "rows on demand", {gain},
          fmt::format(
              "Handing out rows on demand was {} than equal "
              "shares. The count of pairs predicts a factor of {}.{}",
              describe_speed_up(gain), format_figure(2 - 1 / threads),
              gain.low() > 1 ? ""
                             : " These threads may share one core, which "
                               "then stays busy while either has work.")),
      rule};
}

}  // namespace load_balance
}  // namespace

Lesson load_balance_lesson() {
  using namespace load_balance;
  return {
      .name = "load-balance",
      .question =
          "A loop visits each pair once, so row i has i pairs. How should "
          "the cores divide the rows?",
      .predictions = {"Equal shares: there is no overhead",
                      "It makes no difference",
                      "A few at a time, on demand"},
      .figures = {{Figure::Kind::bars, "The same 8 million pairs"},
                  {Figure::Kind::timeline,
                   "Each thread, with equal shares"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu};
}

}  // namespace motes::lessons
