namespace motes::lessons::warm_up {

void on_gpu(Bench& bench);
void in_child();

constexpr std::array stages{"creating the context", "allocating",
                            "the first launch", "a later launch"};

#ifdef __CUDACC__
__global__ void add_one(float* x) {
  x[cuda::thread_index()] += 1;
}

// This process has long been warm, so a fresh one is measured.
void in_child() {
  constexpr int count = 1 << 20;
  constexpr int launches = 101;
  Buffer x;
  std::array<double, 3 + launches> ms{};
  // [0] In a fresh process
  ms[0] = wall_ms([] { check(cudaFree(nullptr), "starting"); });
  ms[1] = wall_ms([&] { x = Buffer(MemorySpace::device, 4UL * count); });
  check(cudaMemset(x.data(), 0, x.bytes()), "clearing");
  wait_for_gpu();
  for (std::size_t k = 2; k < ms.size(); ++k) {
    ms[k] = wall_ms([&] {
      add_one<<<count / 256, 256>>>(x.data<float>());
      wait_for_gpu();
    });
  }
  // [end]
  std::vector<float> result(count);
  cuda::copy(result.data(), x.data(), x.bytes());
  require_right(all_are(result, 1 + launches), "the kernel");
  std::sort(ms.begin() + 3, ms.end());
  std::printf("%.9g\n%.9g\n%.9g\n%.9g\n", ms[0], ms[1], ms[2],
              ms[3 + launches / 2]);
}

void on_gpu(Bench& bench) {
  bench.pause();
  const std::vector<std::string> lines = bench.services.run_child();
  for (std::size_t k = 0; k < stages.size(); ++k)
    bench.add(0, stages.at(k), parse_number(lines.at(k)).value());
}
#else
void on_cpu(Bench& bench) {
  constexpr std::size_t count = std::size_t{1} << 24U;
  // [1] The CPU warms up too
  const Buffer fresh(MemorySpace::pageable, count * sizeof(float));
  const auto fill = [&] { std::fill_n(fresh.data<float>(), count, 1.0F); };
  const double first = wall_ms(fill);
  const double later = bench.median_ms([&] { return wall_ms(fill); });
  // [end]
  require_right(fresh.data<float>()[count - 1] == 1, "filling");
  bench.add(1, "the first pass", first);
  bench.add(1, "a later pass", later);
}

Sentences explain(const Readings& got) {
  Sentences said;
  if (got.has(stages[0])) {
    const double once =
        got.last(stages[0]) + got.last(stages[1]) + got.last(stages[2]);
    said.push_back(format(
        "Before the first result, {} went by: {} a later launch's {}. Of "
        "that, the context took {}.",
        format_ms(once), times(once / got.last(stages[3])),
        format_ms(got.last(stages[3])), format_ms(got.last(stages[0]))));
    said.push_back(format(
        "The first launch alone took {} as long as a later one: it loads "
        "the kernel. Report set-up apart, and time later launches.",
        times(got.last(stages[2]) / got.last(stages[3]))));
  }
  said.push_back(format(
      "On the CPU, the first pass over new memory was {} than a later one. "
      "The system hands out pages only when they are touched.",
      faster_or_slower(got.last("the first pass"),
                       got.last("a later pass"))));
  return said;
}

Lesson lesson() {
  return {"warm-up",
          "A program starts and runs one short kernel. How much of its "
          "time is the kernel?",
          {"Most", "A tenth", "Under a thousandth"},
          {{Kind::bars, "A GPU program's start"},
           {Kind::bars, "Filling 64 MiB"}},
          explain,
          on_cpu,
          MOTES_IF_CUDA(on_gpu),
          MOTES_IF_CUDA(in_child)};
}
#endif

}  // namespace motes::lessons::warm_up
