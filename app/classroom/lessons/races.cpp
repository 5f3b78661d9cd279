#include <fmt/format.h>

#include <atomic>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "app/classroom/lessons/threads.hpp"

namespace motes::lessons {
namespace {
namespace races {

constexpr int n = 1'000'000;
constexpr auto racing = "wrong: load, add, store";
constexpr auto atomic_add = "atomic add";
constexpr auto reduced = "reduction";
constexpr auto relaxed = std::memory_order_relaxed;

// A plain int would lose updates in the same way, but a race on one is
// undefined behaviour, and the compiler could hide it. The barrier makes
// the threads start together.
int sum_racing(const std::vector<int>& one, int threads) {
  std::atomic<int> total = 0;
#pragma omp parallel num_threads(threads)
  {
#pragma omp barrier
    // [0] Wrong: what total += 1 does
#pragma omp for
    for (int i = 0; i < n; ++i) {
      const int old = total.load(relaxed);
      total.store(old + one[i], relaxed);
    }
    // [end]
  }
  return total;
}

int sum_atomic(const std::vector<int>& one, int threads) {
  std::atomic<int> total = 0;
#pragma omp parallel num_threads(threads)
  {
    // [1] One indivisible update at a time
#pragma omp for
    for (int i = 0; i < n; ++i) {
      total.fetch_add(one[i], relaxed);
    }
    // [end]
  }
  return total;
}

int sum_reduced(const std::vector<int>& one, int threads) {
  int total = 0;
#pragma omp parallel num_threads(threads)
  {
    // [1] A private sum for each thread
#pragma omp for reduction(+ : total)
    for (int i = 0; i < n; ++i) {
      total += one[i];
    }
    // [end]
  }
  return total;
}

void on_cpu(Bench& bench) {
  const int threads = choose_threads(bench);
  const std::vector<int> one(n, 1);
  const auto measure = [&](const char* name, const auto& sum) {
    std::vector<double> totals;
    const auto sample = [&] {
      int total = 0;
      const double ms = wall_ms([&] { total = sum(one, threads); });
      totals.push_back(total);
      return ms;
    };
    bench.add(1, name, bench.median_ms(sample, threads_budget_ms));
    bench.add(0, name, {100 * std::ranges::min(totals) / n});
    return std::ranges::minmax(totals);
  };
  const auto [least, most] = measure(racing, sum_racing);
  bench.readings.facts["smallest total"] = least;
  bench.readings.facts["largest total"] = most;
  const auto is_exact = [](const auto& totals) {
    return totals.min == n && totals.max == n;
  };
  require_correct(is_exact(measure(atomic_add, sum_atomic)), atomic_add);
  require_correct(is_exact(measure(reduced, sum_reduced)), reduced);
}

// A lost update is a fact and not a timing, so it needs no test for noise.
Answer answer(const Readings& got) {
  if (got.facts.at("smallest total") == n) return {};
  return 1;
}

std::string explain_losses(const Readings& got) {
  if (on_one_core(got))
    return "This machine offers one core, so one thread ran and no update "
           "could be lost. The race needs two threads at once.";
  if (!answer(got))
    return "No update was lost this time, probably because the threads "
           "took turns. The code is still wrong.";
  return fmt::format(
      "With {:g} threads, the total ranged from {} to {}, and should be "
      "{}. Two threads load the same value, and one's store overwrites the "
      "other's.",
      got.facts.at("threads"),
      format_count(std::llround(got.facts.at("smallest total"))),
      format_count(std::llround(got.facts.at("largest total"))),
      format_count(n));
}

Sentences explain(const Readings& got) {
  // Each series has its time first, and then its total.
  const Estimate gain = got.first(atomic_add) / got.first(reduced);
  return {
      explain_losses(got),
      got.conclude("the cost of atomics", {gain},
                   fmt::format("Both cures gave the exact total. The "
                               "reduction was {} than the atomic add.",
                               describe_speed_up(gain))),
      "Atomic updates of one value happen one at a time. A reduction keeps "
      "a private sum in each thread's registers, and combines them once. "
      "On a GPU, sum within each block, then call atomicAdd once."};
}

}  // namespace races
}  // namespace

Lesson races_lesson() {
  using namespace races;
  return {
      .name = "races",
      .question =
          "All cores together add 1 to a shared total a million times, "
          "with no lock. What is the total?",
      .predictions = {"Always a million", "Often less", "Often more"},
      .figures = {{Figure::Kind::bars,
                   "Additions counted, in the worst run", "%"},
                  {Figure::Kind::bars, "The time of a million additions"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu};
}

}  // namespace motes::lessons
