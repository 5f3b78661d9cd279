#ifndef __CUDACC__
namespace motes::lessons::clocks {

constexpr auto whole = "wrong: clock(), integer division";
constexpr auto summed = "wrong: clock(), as a double";
constexpr auto steady = "steady_clock";

// The least step that a clock is seen to take.
template <class Read>
double resolution_ms(const Read& read_ms) {
  double least = HUGE_VAL;
  for (int k = 0; k < 20; ++k) {
    const double before = read_ms();
    double after = read_ms();
    while (after == before) after = read_ms();
    least = std::min(least, std::abs(after - before));
  }
  return least;
}

template <class Clock>
double resolution_ms() {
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
  bench.add(0, whole, bench.median_ms([&] {
    // [0] Wrong: whole seconds
    const std::clock_t start = std::clock();
    work();
    const auto seconds = (std::clock() - start) / CLOCKS_PER_SEC;
    // [end]
    return 1000.0 * static_cast<double>(seconds);
  }));
  bench.add(0, summed, bench.median_ms([&] {
    // [0] Wrong: processor time
    const std::clock_t start = std::clock();
    work();
    return 1e3 * double(std::clock() - start) / CLOCKS_PER_SEC;
    // [end]
  }));
  bench.add(0, steady, bench.median_ms([&] {
    // [0] Right
    const auto start = steady_clock::now();
    work();
    return Ms(steady_clock::now() - start).count();
    // [end]
  }));
  require_right(is_chain(out.back(), rounds), "the work");
  bench.readings.facts["threads"] = threads;
  bench.add(1, "step of clock()", resolution_ms([] {
              return 1e3 * double(std::clock()) / CLOCKS_PER_SEC;
            }));
  bench.add(1, "step of system_clock",
            resolution_ms<std::chrono::system_clock>());
  bench.add(1, "step of steady_clock", resolution_ms<steady_clock>());
}

Sentences explain(const Readings& got) {
  const double ratio = got.last(summed) / got.last(steady);
  return {
      format("The work took {}. Dividing clock()'s integers gave {:g} s: "
             "what is under a second is cut off.",
             format_ms(got.last(steady)), got.last(whole) / 1000),
      format("As a double, clock() read {} that, on {:g} threads. {}",
             times(ratio), got.facts.at("threads"),
             ratio > 1.3
                 ? "It adds up every thread's processor time, so more "
                   "threads look no faster."
                 : "That is near the truth here, as it is with one core, "
                   "or on Windows. On Linux it adds up the threads."),
      "Use steady_clock: system_clock may be set back while you measure. "
      "Time work that lasts many of a clock's steps."};
}

Lesson lesson() {
  return {"clocks",
          "Every core works for some milliseconds. What does clock() say?",
          {"Those milliseconds", "Zero", "Several times too much"},
          {{Kind::bars, "The same work, by three clocks"},
           {Kind::bars, "The least step that each clock was seen to take"}},
          explain,
          on_cpu};
}

}  // namespace motes::lessons::clocks
#endif
