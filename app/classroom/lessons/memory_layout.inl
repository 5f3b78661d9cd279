namespace motes::lessons::memory_layout {

void on_gpu(Bench& bench);

constexpr unsigned count = 1U << 25U;
constexpr std::array layouts{"separate arrays", "one part of a float4",
                             "at random"};

// Visits every place once, in an order that no cache can foresee.
MOTES_HD unsigned shuffled(unsigned i) {
  i = i * 0x9E3779B1U % count;
  return (i ^ (i >> 12U)) * 0x85EBCA6BU % count;
}

// [0] Three ways to reach particle i's z
template <int Layout>
MOTES_HD void add_one(float* z, unsigned i) {
  if constexpr (Layout == 0) z[i] += 1;
  if constexpr (Layout == 1) z[4 * i + 2] += 1;
  if constexpr (Layout == 2) z[shuffled(i)] += 1;
}
// [end]

inline std::size_t floats_in(int layout) {
  return std::size_t{count} * (layout == 1 ? 4 : 1);
}

inline void report(Bench& bench, const char* processor, int layout,
                   double ms, const std::vector<float>& after,
                   float passes) {
  require_right(std::ranges::count(after, passes) == count,
                layouts.at(layout));
  bench.add(0, std::string(processor) + ", " + layouts.at(layout),
            8.0 * count / ms / 1e6);
}

#ifdef __CUDACC__
template <int Layout>
__global__ void kernel(float* z) {
  add_one<Layout>(z, blockIdx.x * blockDim.x + threadIdx.x);
}

template <int Layout>
void measure(Bench& bench) {
  const OnGpu<float> z{std::vector<float>(floats_in(Layout))};
  float passes = 0;
  const double ms = event_ms(bench, [&] {
    ++passes;
    kernel<Layout><<<count / 256, 256>>>(z.data());
  });
  report(bench, "GPU", Layout, ms, z.get(), passes);
}

void on_gpu(Bench& bench) {
  measure<0>(bench);
  measure<1>(bench);
  measure<2>(bench);
}
#else
template <int Layout>
void time_on_cpu(Bench& bench) {
  std::vector<float> z(floats_in(Layout));
  float passes = 0;
  const double ms = bench.median_ms([&] {
    ++passes;
    return wall_ms([&] {
      cpu::for_shares(bench.machine.threads, 0, count, 4096,
                      [&](std::int64_t begin, std::int64_t end) {
                        for (std::int64_t i = begin; i < end; ++i)
                          add_one<Layout>(z.data(),
                                          static_cast<unsigned>(i));
                      });
    });
  });
  report(bench, "CPU", Layout, ms, z, passes);
}

void on_cpu(Bench& bench) {
  time_on_cpu<0>(bench);
  time_on_cpu<1>(bench);
  time_on_cpu<2>(bench);
}

Sentences explain(const Readings& got) {
  Sentences said;
  for (const char* processor : {"CPU", "GPU"}) {
    const auto series = [&](int layout) {
      return format("{}, {}", processor, layouts.at(layout));
    };
    if (!got.has(series(0))) continue;
    const auto against = [&](int layout) {
      return faster_or_slower(got.last(series(0)),
                              got.last(series(layout)));
    };
    said.push_back(
        format("The {} moved {} GB/s of wanted bytes in separate arrays. "
               "In a float4 it was {}, and at random {}.",
               processor, format_figure(got.last(series(0))), against(1),
               against(2)));
  }
  said.emplace_back(
      "Memory comes in lines of 32 to 128 bytes, wanted or not. A float4 "
      "wastes three quarters of each, and random access nearly all.");
  return said;
}

Lesson lesson() {
  return {
      "memory-layout",
      "Each of 33 million particles gets z += 1. Does it matter how they "
      "lie in memory?",
      {"No: it is the same work", "By some percent", "Several times over"},
      {{Kind::bars, "Useful bytes a second", "GB/s"}},
      explain,
      on_cpu,
      MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::memory_layout
