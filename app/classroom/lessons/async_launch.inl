namespace motes::lessons::async_launch {

void on_gpu(Bench& bench);

constexpr auto no_wait = "wrong: host timer, no wait";
constexpr auto with_wait = "host timer, with a wait";
constexpr auto events = "CUDA events";
constexpr auto subtracted = "wrong: total minus kernel";

#ifdef __CUDACC__
__global__ void work(float* out, int rounds) {
  out[cuda::thread_index()] = chain(0, rounds);
}

void on_gpu(Bench& bench) {
  const int blocks = threads_that_fit(bench) / 256;
  const OnGpu<float> array(std::vector<float>(std::size_t{256} * blocks));
  float* const out = array.data();
  const Event start;
  const Event stop;
  for (const int rounds : {3'000, 10'000, 30'000, 100'000, 300'000}) {
    bench.add(0, no_wait, rounds, bench.median_ms([&] {
      // [0] Wrong: no wait
      const double begin = now_ms();
      work<<<blocks, 256>>>(out, rounds);
      const double ms = now_ms() - begin;
      // [end]
      wait_for_gpu();
      return ms;
    }));
    bench.add(0, with_wait, rounds, bench.median_ms([&] {
      // [0] With a wait
      const double begin = now_ms();
      work<<<blocks, 256>>>(out, rounds);
      check(cudaDeviceSynchronize(), "waiting");
      return now_ms() - begin;
      // [end]
    }));
    bench.add(0, events, rounds, bench.median_ms([&] {
      // [0] Events
      start.record();
      work<<<blocks, 256>>>(out, rounds);
      stop.record();
      return stop.ms_since(start);
      // [end]
    }));
    require_right(is_chain(array.get().back(), rounds), "the kernel");
  }

  volatile float seed = 0;
  double kernel_ms = 0;
  double cpu_ms = 0;
  const double total_ms = bench.median_ms([&] {
    // [1] The CPU works while the kernel runs
    const double begin = now_ms();
    start.record();
    work<<<blocks, 256>>>(out, 300'000);
    stop.record();
    cpu_ms = wall_ms([&] { seed = chain(seed, 400'000); });
    kernel_ms = stop.ms_since(start);
    return now_ms() - begin;
    // [end]
  });
  require_right(close_to(seed, 1, 1e-3), "the CPU's loop");
  bench.add(1, "total", total_ms);
  bench.add(1, "kernel", kernel_ms);
  bench.add(1, subtracted, std::abs(total_ms - kernel_ms));
  bench.add(1, "the CPU's own work", cpu_ms);
}
#else
Sentences explain(const Readings& got) {
  if (!got.has(events)) return {};
  const auto growth = [&](const char* series) {
    return got.last(series) / got.first(series);
  };
  return {
      format("For 100 times the work, events read {} as long, and the "
             "timer with no wait {}: {} against the true {}.",
             times(growth(events)), times(growth(no_wait)),
             format_ms(got.last(no_wait)), format_ms(got.last(events))),
      growth(no_wait) < growth(events) / 5
          ? "A launch only queues the kernel and returns. That timer "
            "measured the queueing."
          : "Here the launch waited for the kernel, as it does under a "
            "profiler or CUDA_LAUNCH_BLOCKING=1. Usually it returns at "
            "once.",
      format("Total minus kernel leaves {}, while the CPU worked for {}. "
             "The two ran at the same time, so their times do not add up.",
             format_ms(got.last(subtracted)),
             format_ms(got.last("the CPU's own work")))};
}

Lesson lesson() {
  return {
      "async-launch",
      "A kernel gets 100 times the work. What does a timer around its "
      "launch read?",
      {"100 times as much", "About 10 times as much", "The same"},
      {{Kind::lines, "One kernel, three timers", "ms", "rounds of work"},
       {Kind::bars, "Total time and its parts"}},
      explain,
      nullptr,
      MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::async_launch
