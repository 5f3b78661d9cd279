#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"

namespace motes::lessons {
namespace {
namespace clocks {

constexpr auto truncated = "wrong: clock(), integer division";
constexpr auto summed = "wrong: clock(), as a double";
constexpr auto steady = "steady_clock";

// The smallest increment of a clock that can be observed.
template <class Read>
Estimate resolution_ms(const Read& read_ms) {
  double smallest = HUGE_VAL;
  for (int k = 0; k < 20; ++k) {
    const double before = read_ms();
    double after = read_ms();
    while (after == before) after = read_ms();
    smallest = std::min(smallest, std::abs(after - before));
  }
  return {smallest};
}

template <class Clock>
Estimate resolution_ms() {
  const auto origin = Clock::now();
  return resolution_ms([&] {
    return std::chrono::duration<double, std::milli>(Clock::now() - origin)
        .count();
  });
}

void on_cpu(Bench& bench) {
  using std::chrono::steady_clock;
  using Ms = std::chrono::duration<double, std::milli>;
  const int threads = bench.machine.threads;
  constexpr int rounds = 5'000'000;
  std::vector<float> out(threads);
  const auto work = [&] {
    cpu::for_pieces(threads, threads, [&](std::int64_t k) {
      out[k] = chain(out[k], rounds);
      return true;
    });
  };
  bench.add(0, truncated, bench.median_ms([&] {
    // [0] Wrong: whole seconds
    const std::clock_t start = std::clock();
    work();
    const auto seconds = (std::clock() - start) / CLOCKS_PER_SEC;
    // [end]
    return 1000.0 * static_cast<double>(seconds);
  }));
  bench.add(0, summed, bench.median_ms([&] {
    // [0] Wrong: CPU time of all threads
    const std::clock_t start = std::clock();
    work();
    return 1e3 * double(std::clock() - start) / CLOCKS_PER_SEC;
    // [end]
  }));
  bench.add(0, steady, bench.median_ms([&] {
    // [0] Correct
    const auto start = steady_clock::now();
    work();
    return Ms(steady_clock::now() - start).count();
    // [end]
  }));
  require_correct(is_chain(out.back(), rounds), "the work");
  bench.readings.facts["threads"] = threads;
  bench.add(1, "step of clock()", resolution_ms([] {
              return 1e3 * double(std::clock()) / CLOCKS_PER_SEC;
            }));
  bench.add(1, "step of system_clock",
            resolution_ms<std::chrono::system_clock>());
  bench.add(1, "step of steady_clock", resolution_ms<steady_clock>());
}

const char* explain_ratio(double ratio) {
  if (ratio > 1.3)
    return "It adds up the CPU time of all threads, so more threads "
           "appear to be no faster.";
  if (ratio < 0.7)
    return "It counts CPU time, and so leaves out the time for which the "
           "threads waited for a core.";
  return "That is about right here, as it is with one core or on Windows. "
         "On Linux it adds up the CPU time of all threads.";
}

Sentences explain(const Readings& got) {
  const Estimate ratio = got.last(summed) / got.last(steady);
  return {
      got.conclude("the duration", {got.last(steady)},
                   fmt::format("The work took {}.",
                               format_ms(got.last(steady).value))),
      fmt::format("Integer division of clock()'s ticks gave {:g} s, "
                  "because it discards any fraction of a second.",
                  got.last(truncated).value / 1000),
      got.conclude("clock() as a double", {ratio},
                   fmt::format("As a double, clock() reported {} the true "
                               "duration, with {:g} threads. {}",
                               times(ratio), got.facts.at("threads"),
                               explain_ratio(ratio.value)),
                   ratio.differs_from(1.3)),
      "Use steady_clock, because system_clock may be adjusted while "
      "you measure. Time work that lasts much longer than the clock's "
      "resolution."};
}

Answer answer(const Readings& got) {
  return got.band_of(got.last(summed) / got.last(steady),
                     {{0.7, 1.3}, {}, {1.3}});
}

}  // namespace clocks
}  // namespace

Lesson clocks_lesson() {
  using namespace clocks;
  return {
      .name = "clocks",
      .question =
          "Every core works for some milliseconds. What does clock() "
          "report, as a double?",
      .predictions = {"Those milliseconds", "Zero",
                      "Several times too much"},
      .figures = {{Figure::Kind::bars, "The same work, timed three ways"},
                  {Figure::Kind::bars,
                   "The observed resolution of each clock"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu};
}

}  // namespace motes::lessons
