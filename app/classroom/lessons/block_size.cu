#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "sim/base/text.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace block_size {

std::string named(int size, const char* what = "") {
  return "blocks of " + std::to_string(size) + what;
}

#if MOTES_CUDA
constexpr std::array sizes{1, 30, 32, 256, 900};
constexpr int count = 1'000'003;
constexpr int rounds = 2000;

// [0] The last block has more threads than work
template <bool Checked>
__global__ void work(float* out, int n) {
  const int i = static_cast<int>(cuda::thread_index());
  if (Checked && i >= n) return;
  out[i] = chain(0, rounds);
}
// [end]

void on_gpu(Bench& bench) {
  // Padded at the end, so that the unchecked kernel does no harm.
  const std::vector<float> initial(count + 1024, -1);
  const DeviceArray array(initial);
  float* const out = array.data();
  const int max_threads = bench.gpu().threads_per_multiprocessor;
  for (const int size : sizes) {
    array.set(initial);
    bench.add(0, named(size), event_ms(bench, [&] {
                // [0] Round the number of blocks up
                const int blocks = (count + size - 1) / size;
                work<true><<<blocks, size>>>(out, count);
                // [end]
              }));
    const std::vector<float> after = array.get();
    require_correct(is_chain(after[0], rounds) &&
                        std::ranges::count(after, after[0]) == count,
                    named(size));

    int resident = 0;
    // [1] A warp has 32 lanes, used or not
    const int lanes = (size + 31) / 32 * 32;
    const double busy = 100.0 * size / lanes;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
              &resident, work<true>, size, 0),
          "querying occupancy");
    const double occupancy = 100.0 * resident * lanes / max_threads;
    // [end]
    bench.add(1, named(size, ": busy lanes"), {busy});
    bench.add(1, named(size, ": occupancy"), {occupancy});
  }
  work<false><<<blocks_for(count, 900), 900>>>(out, count);
  wait_for_gpu();
  const std::vector<float> after = array.get();
  bench.readings.facts["overrun"] =
      static_cast<double>(std::ranges::count(after, after[0]) - count);
}
#endif

Sentences explain(const Readings& got) {
  if (!got.has(named(1))) return {};
  const auto compare = [&](int size, int other,
                           const std::string& if_slower) {
    const Estimate speed_up =
        got.last(named(other)) / got.last(named(size));
    return got.conclude(
        named(size), {speed_up},
        fmt::format("Blocks of {} were {} than blocks of {}{}.", size,
                    describe_speed_up(speed_up), other,
                    speed_up.high() < 1 ? if_slower : ""));
  };
  return {
      compare(1, 256, ": 31 of each warp's 32 lanes were idle"),
      compare(30, 32, ": 2 lanes of each warp were idle"),
      compare(32, 256,
              fmt::format(": their occupancy was {:.0f}%",
                          got.last(named(32, ": occupancy")).value)),
      compare(900, 256, "") +
          " Any multiple of 32 from 128 to 512 is a good first choice.",
      fmt::format(
          "Without its bounds check, the last block of 900 wrote {:g} "
          "values past the end of the array, and no error was reported.",
          got.facts.at("overrun"))};
}

Answer answer(const Readings& got) {
  if (!got.has(named(1))) return {};
  return got.band_of(got.last(named(1)) / got.last(named(900)),
                     {{0.7, 1.4}, {8}, {0, 0.7}});
}

}  // namespace block_size
}  // namespace

Lesson block_size_lesson() {
  using namespace block_size;
  return {
      .name = "block-size",
      .question =
          "A million threads run in blocks of 1, 30, 32, 256 or 900. Which "
          "is the slowest, and by how much?",
      .predictions = {"They are all alike", "1, by about 30 times",
                      "900: it is too large"},
      .figures = {{Figure::Kind::bars, "The same work"},
                  {Figure::Kind::bars, "How much of the GPU is used", "%"}},
      .explain = explain,
      .answer = answer,
      .on_gpu = MOTES_IF_CUDA(on_gpu)};
}

}  // namespace motes::lessons
