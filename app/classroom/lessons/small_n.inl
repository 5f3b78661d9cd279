namespace motes::lessons::small_n {

void on_gpu(Bench& bench);

constexpr int usual = 104'200;
constexpr int repeats = 10'000;
constexpr std::array sizes{100,       300,       1'000,      3'000,
                           10'000,    30'000,    100'000,    300'000,
                           1'000'000, 3'000'000, 10'000'000, 20'000'000};

inline std::string bar(const char* processor, int count) {
  return std::string(processor) + ", " + format_count(count) + " particles";
}

// `Arrays(count)` has run(steps), which returns when they are complete, and
// last_z().
template <class Arrays>
void measure(Bench& bench, const char* processor) {
  for (const int count : {usual, 4 * usual}) {
    Arrays arrays(bench, count);
    arrays.run(100);
    double ms = 0;
    for (int done = 0; done < repeats; done += 1000) {
      bench.pause();
      ms += wall_ms([&] { arrays.run(1000); });
    }
    require_right(arrays.last_z() == 100 + repeats, processor);
    bench.add(0, bar(processor, count), ms);
  }
  for (const int count : sizes) {
    Arrays arrays(bench, count);
    const int steps = std::clamp(1'000'000 / count, 1, 100);
    float expected = 0;
    bench.add(1, processor, count,
              bench.median_ms(
                  [&] {
                    expected += static_cast<float>(steps);
                    return wall_ms([&] { arrays.run(steps); }) / steps;
                  },
                  40));
    require_right(arrays.last_z() == expected, processor);
  }
}

#ifdef __CUDACC__
// [0] On the GPU
__global__ void push(Float4* pos, const Float4* force, int n) {
  const auto i = cuda::thread_index();
  if (i < n) pos[i].z += force[i].z;
}
// [end]

struct GpuArrays {
  GpuArrays(const Bench& /*bench*/, int n)
      : count(n),
        pos(std::vector<Float4>(n)),
        force(std::vector<Float4>(n, {0, 0, 1, 0})) {}

  void run(int steps) const {
    // [1] Every step is a launch
    for (int k = 0; k < steps; ++k)
      push<<<blocks_for(count, 256), 256>>>(pos.data(), force.data(),
                                            count);
    wait_for_gpu();
    // [end]
  }

  [[nodiscard]] float last_z() const {
    Float4 last{};
    cuda::copy(&last, pos.data() + count - 1, sizeof last);
    return last.z;
  }

  int count;
  OnGpu<Float4> pos;
  OnGpu<Float4> force;
};

void on_gpu(Bench& bench) {
  measure<GpuArrays>(bench, "GPU");
  bench.readings.facts["threads that fit"] = threads_that_fit(bench);
}
#else
struct CpuArrays {
  CpuArrays(const Bench& bench, int n)
      : threads(bench.machine.threads), pos(n), force(n, {0, 0, 1, 0}) {}

  void run(int steps) {
    const std::int64_t n = std::ssize(pos);
    // [0] On all the CPU's threads
    const auto push = [&](std::int64_t begin, std::int64_t end) {
      for (auto i = begin; i < end; ++i) pos[i].z += force[i].z;
    };
    for (int k = 0; k < steps; ++k)
      cpu::for_shares(threads, 0, n, 4096, push);
    // [end]
  }

  [[nodiscard]] float last_z() const { return pos.back().z; }

  int threads;
  std::vector<Float4> pos;
  std::vector<Float4> force;
};

void on_cpu(Bench& bench) {
  measure<CpuArrays>(bench, "CPU");
}

Sentences explain(const Readings& got) {
  const auto growth = [&](const char* processor) {
    return times(got.last(bar(processor, 4 * usual)) /
                 got.last(bar(processor, usual)));
  };
  Sentences said{format("Four times the particles took the CPU {} as long.",
                        growth("CPU"))};
  const Curve cpu = got.curve("CPU");
  if (got.has("GPU")) {
    said.push_back(
        format("They took the GPU {} as long. Even 100 particles cost it "
               "{} a launch, and 104,200 are {:.0f}% of the threads that "
               "it holds at once.",
               growth("GPU"), format_ms(got.first("GPU")),
               100 * usual / got.facts.at("threads that fit")));
    const auto from =
        crossover(cpu, got.curve("GPU"), &CurvePoint::kernel_ms);
    said.push_back(
        from ? format("With the data already there, the GPU won from about "
                      "{} particles.",
                      format_rough(*from))
             : format("The two never crossed: at the largest size the GPU "
                      "was {}.",
                      faster_or_slower(got.last("GPU"), got.last("CPU"))));
  }
  const auto cliff = find_cliff(cpu);
  said.push_back(
      cliff
          ? format("The CPU fell out of its cache between {} and {} "
                   "particles, and then took {} as long for each.",
                   format_short(cliff->before_count),
                   format_short(cliff->after_count), times(cliff->slowdown))
          : "The CPU showed no fall out of its cache at these sizes.");
  return said;
}

Lesson lesson() {
  return {"small-n",
          "pos.z += force.z, 10,000 times. How much longer does the GPU "
          "take for four times the 104,200 particles?",
          {"Four times", "About twice", "Hardly longer"},
          {{Kind::bars, "10,000 steps"},
           {Kind::lines, "One step, at every size", "ms", "particles"}},
          explain,
          on_cpu,
          MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::small_n
