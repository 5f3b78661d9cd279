#include <fmt/format.h>

#include <array>
#include <atomic>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "app/classroom/lessons/threads.hpp"

namespace motes::lessons {
namespace {
namespace false_sharing {

constexpr int rounds = 400'000;
constexpr auto alone = "one thread alone";
constexpr auto adjacent = "counters side by side";
constexpr auto padded = "counters 256 bytes apart";
constexpr auto all_threads = "all threads";

// Aligned, so that the first counters lie in one cache line.
struct alignas(256) Counters {
  std::array<std::atomic<int>, 512> counters{};
};

Estimate count_ms(const Bench& bench, int threads, int bytes_apart) {
  const int stride = bytes_apart / int{sizeof(int)};
  const auto sample = [&] {
    Counters all;
    auto& counters = all.counters;
    const double ms = wall_ms([&] {
#pragma omp parallel num_threads(threads)
      {
#pragma omp barrier
        // [0] Each thread has its own counter
        const int me = omp_get_thread_num();
        const int place = me * stride;
        std::atomic<int>& mine = counters[place];
        for (int k = 0; k < rounds; ++k) ++mine;
        // [end]
      }
    });
    for (int place = 0; place < threads * stride; place += stride)
      require_correct(counters.at(place) == rounds, "a counter");
    return ms;
  };
  return bench.median_ms(sample, threads_budget_ms);
}

void on_cpu(Bench& bench) {
  const int threads = choose_threads(bench);
  bench.add(0, alone, count_ms(bench, 1, 4));
  for (int bytes = 4; bytes <= 256; bytes *= 2)
    bench.add(1, all_threads, bytes, count_ms(bench, threads, bytes));
  bench.add(0, adjacent, bench.readings.first(all_threads));
  bench.add(0, padded, bench.readings.last(all_threads));
}

Answer answer(const Readings& got) {
  if (on_one_core(got)) return {};
  return got.band_of(got.last(adjacent) / got.last(padded),
                     {{0, 0.9}, {0.9, 1.1}, {1.1}});
}

Sentences explain(const Readings& got) {
  const Estimate gain = got.last(adjacent) / got.last(padded);
  const Estimate scaling = got.last(padded) / got.last(alone);
  const std::string cause =
      "Cores own memory in cache lines of 64 or 128 bytes. A write takes "
      "the whole line from every other core, so neighbouring counters "
      "contend as if they were one. Pad each thread's data, or keep it in "
      "a local variable.";
  if (on_one_core(got))
    return {
        "This machine offers one core, so there was no other cache to take "
        "a line from. False sharing needs two cores.",
        cause};
  return {
      got.conclude(
          "false sharing", {gain},
          fmt::format(
              "With {:g} threads, counters 256 bytes apart were {} than "
              "counters side by side, although no counter was shared.{}",
              got.facts.at("threads"), describe_speed_up(gain),
              gain.low() > 1 ? ""
                             : " These threads may share one core, and so "
                               "its cache.")),
      got.conclude("the padded counters", {scaling},
                   fmt::format("With padding, {:g} times the work took {} "
                               "as long as one thread's.",
                               got.facts.at("threads"), times(scaling))),
      cause};
}

}  // namespace false_sharing
}  // namespace

Lesson false_sharing_lesson() {
  using namespace false_sharing;
  return {
      .name = "false-sharing",
      .question =
          "Each core increments its own atomic counter. Is it faster to "
          "keep the counters side by side, or far apart?",
      .predictions = {"Side by side: they take less cache",
                      "It makes no difference", "Far apart"},
      .figures = {{Figure::Kind::bars, "400,000 increments per thread"},
                  {Figure::Kind::lines, "The distance between counters",
                   "ms", "bytes"}},
      .explain = explain,
      .answer = answer,
      .on_cpu = on_cpu};
}

}  // namespace motes::lessons
