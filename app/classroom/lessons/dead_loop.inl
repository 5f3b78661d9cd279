namespace motes::lessons::dead_loop {

void on_gpu(Bench& bench);

constexpr std::array all_rounds{10, 100, 1000};

// [0] Wrong: only the last round matters
MOTES_HD float repeat(float in, int rounds) {
  float out = 0;
  for (int k = 0; k < rounds; ++k) out = in * 0.999F + 0.001F;
  return out;
}
// [0] Each round needs the one before
MOTES_HD float depend(float in, int rounds) {
  float out = in;
  for (int k = 0; k < rounds; ++k) out = out * 0.999F + 0.001F;
  return out;
}
// [end]

#ifdef __CUDACC__
template <bool Real>
__global__ void work(const float* in, float* out, int rounds) {
  const std::int64_t i = cuda::thread_index();
  out[i] = Real ? depend(in[i], rounds) : repeat(in[i], rounds);
}

void on_gpu(Bench& bench) {
  const int blocks = threads_that_fit(bench) / 16;
  const std::vector<float> zeros(std::size_t{256} * blocks);
  const OnGpu in(zeros);
  const OnGpu out(zeros);
  for (const int rounds : all_rounds) {
    bench.add(0, "wrong: GPU, repeating", rounds, event_ms(bench, [&] {
                work<false><<<blocks, 256>>>(in.data(), out.data(), rounds);
              }));
    require_right(is_chain(out.get().back(), 1), "the repeating kernel");
    bench.add(0, "GPU, depending", rounds, event_ms(bench, [&] {
                work<true><<<blocks, 256>>>(in.data(), out.data(), rounds);
              }));
    require_right(is_chain(out.get().back(), rounds),
                  "the depending kernel");
  }
}
#else
void on_cpu(Bench& bench) {
  const std::vector<float> in(10'000);
  std::vector<float> out(in.size());
  for (const int known : all_rounds) {
    const volatile int unknown =
        known;  // to the compiler, as a kernel's argument is
    const int rounds = unknown;
    const auto time = [&](const auto& loop) {
      return bench.median_ms([&] {
        return wall_ms(
            [&] { std::ranges::transform(in, out.begin(), loop); });
      });
    };
    bench.add(0, "wrong: CPU, repeating", rounds,
              time([&](float x) { return repeat(x, rounds); }));
    require_right(is_chain(out.back(), 1), "the repeating loop");
    bench.add(0, "CPU, depending", rounds,
              time([&](float x) { return depend(x, rounds); }));
    require_right(is_chain(out.back(), rounds), "the depending loop");
  }
}

Sentences explain(const Readings& got) {
  Sentences said;
  for (const std::string processor : {"CPU", "GPU"}) {
    const std::string dead = "wrong: " + processor + ", repeating";
    const std::string real = processor + ", depending";
    if (!got.has(dead)) continue;
    const double growth = got.last(dead) / got.first(dead);
    said.push_back(format(
        "On the {}, 100 times the rounds took {} as long when repeating, "
        "and {} when depending. {}",
        processor, times(growth), times(got.last(real) / got.first(real)),
        growth < 3 ? "The compiler removed the repeating loop."
                   : "This compiler kept the loop; most remove it."));
  }
  said.emplace_back(
      "The two processors have different amounts of data here, so compare "
      "the slopes and not the heights. Always see that the time grows with "
      "the work.");
  return said;
}

Lesson lesson() {
  return {"dead-loop",
          "To make a test longer, an assignment is repeated 100 times as "
          "often. How much longer does it take?",
          {"100 times", "10 times", "No longer"},
          {{Kind::lines, "Repeating against depending", "ms", "rounds"}},
          explain,
          on_cpu,
          MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::dead_loop
