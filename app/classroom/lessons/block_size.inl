namespace motes::lessons::block_size {

void on_gpu(Bench& bench);

constexpr std::array sizes{1, 30, 32, 256, 900};
constexpr int count = 1'000'003;

inline std::string named(int size, const char* what = "") {
  return "blocks of " + std::to_string(size) + what;
}

#ifdef __CUDACC__
constexpr int rounds = 2000;

// [0] The last block has threads to spare
template <bool Checked>
__global__ void work(float* out, int n) {
  const int i = static_cast<int>(cuda::thread_index());
  if (Checked && i >= n) return;
  out[i] = chain(0, rounds);
}
// [end]

void on_gpu(Bench& bench) {
  // With room behind it, so that the unchecked kernel does no harm.
  const std::vector<float> blank(count + 1024, -1);
  const OnGpu array(blank);
  float* const out = array.data();
  const int most =
      bench.machine.gpu(bench.device).threads_per_multiprocessor;
  for (const int size : sizes) {
    array.set(blank);
    bench.add(0, named(size), event_ms(bench, [&] {
                // [0] Enough blocks for all
                const int blocks = (count + size - 1) / size;
                work<true><<<blocks, size>>>(out, count);
                // [end]
              }));
    const std::vector<float> after = array.get();
    require_right(is_chain(after[0], rounds) &&
                      std::ranges::count(after, after[0]) == count,
                  named(size));

    int resident = 0;
    // [1] A warp has 32 lanes, used or not
    const int lanes = (size + 31) / 32 * 32;
    const double busy = 100.0 * size / lanes;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
              &resident, work<true>, size, 0),
          "asking");
    const double occupancy = 100.0 * resident * lanes / most;
    // [end]
    bench.add(1, named(size, ": busy lanes"), busy);
    bench.add(1, named(size, ": occupancy"), occupancy);
  }
  work<false><<<blocks_for(count, 900), 900>>>(out, count);
  wait_for_gpu();
  const std::vector<float> after = array.get();
  bench.readings.facts["overrun"] =
      static_cast<double>(std::ranges::count(after, after[0]) - count);
}
#else
Sentences explain(const Readings& got) {
  if (!got.has(named(1))) return {};
  const auto against = [&](int size, int than) {
    return faster_or_slower(got.last(named(size)), got.last(named(than)));
  };
  return {
      format("Blocks of 1 were {} than blocks of 256: 31 of a warp's 32 "
             "lanes stood idle.",
             against(1, 256)),
      format("Blocks of 30 were {} than blocks of 32, with 2 lanes idle. "
             "Those filled {:.0f}% of a multiprocessor, and were {} than "
             "blocks of 256.",
             against(30, 32), got.last(named(32, ": occupancy")),
             against(32, 256)),
      format("Blocks of 900 were {} than blocks of 256. Any multiple of 32 "
             "from 128 to 512 is a sound start.",
             against(900, 256)),
      format("Without its bounds check, the last block of 900 wrote {:g} "
             "numbers past the array's end, and no error was reported.",
             got.facts.at("overrun"))};
}

Lesson lesson() {
  return {"block-size",
          "A million threads run in blocks of 1, 30, 32, 256 or 900. Which "
          "is the slowest, and by how much?",
          {"They are all alike", "1, by about 30 times",
           "900: it is too large"},
          {{Kind::bars, "The same work"},
           {Kind::bars, "How much of the GPU is used", "%"}},
          explain,
          nullptr,
          MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::block_size
