namespace motes::lessons::divergence {

void on_gpu(Bench& bench);

constexpr auto by_warp = "whole warps take one branch";
constexpr auto by_thread = "neighbours take different branches";

#ifdef __CUDACC__
constexpr int rounds = 4000;

// [0] Half of the threads take each branch
__global__ void work(float* out, int run) {
  const auto i = static_cast<int>(cuda::thread_index());
  float x = 0;
  if (i / run % 2 == 0) {  // run is 32, or 1
    for (int k = 0; k < rounds; ++k) x = x * 0.999F + 0.001F;
  } else {
    for (int k = 0; k < rounds; ++k) x = x * x + 0.1875F;
  }
  out[i] = x;
}
// [end]

void on_gpu(Bench& bench) {
  const int blocks = threads_that_fit(bench) / 32;
  const OnGpu<float> out(std::vector<float>(std::size_t{256} * blocks));
  for (const int run : {32, 1}) {
    const char* const name = run == 1 ? by_thread : by_warp;
    bench.add(0, name, event_ms(bench, [&] {
                work<<<blocks, 256>>>(out.data(), run);
              }));
    const std::vector<float> after = out.get();
    // The second branch settles at 1/4.
    require_right(
        is_chain(after[0], rounds) && close_to(after[run], 0.25) &&
            2 * std::ranges::count(after, after[0]) == std::ssize(after),
        name);
  }
}
#else
Sentences explain(const Readings& got) {
  if (!got.has(by_warp)) return {};
  const double ratio = got.last(by_thread) / got.last(by_warp);
  return {
      format("The same branches, taken by the same number of threads, took "
             "{} as long when neighbours disagreed.",
             times(ratio)),
      ratio > 1.3
          ? "A warp's 32 threads share one instruction at a time. If they "
            "disagree it runs both branches, each with half its lanes off."
          : "That is less than the usual 2: a split warp runs both "
            "branches, but here something else limited the kernel.",
      "Branches are cheap if whole warps agree. Sorting the particles, as "
      "the tree and the grid do, makes them agree."};
}

Lesson lesson() {
  return {"divergence",
          "Half of the threads take each side of an if. Does it matter "
          "which half?",
          {"No: it is the same work", "By some percent", "About twofold"},
          {{Kind::bars, "The same work"}},
          explain,
          nullptr,
          MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::divergence
