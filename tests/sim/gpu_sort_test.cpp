#if MOTES_CUDA
#include <numeric>
#include <random>

#include "sim/cuda/sort.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

TEST(SortOnGpu, IsStableWithEachMethod) {
  SKIP_WITHOUT_GPU();
  const cuda::Queue gpu(0);
  std::mt19937_64 random(1);  // NOLINT(*-random-generator-seed, cert-msc51-cpp)
  for (const std::uint32_t count : {1, 33, 256, 257, 1025, 10'000, 65'536, 65'537}) {
    // The second halves are the spare arrays. Most keys occur several times.
    std::vector<std::uint64_t> keys(2 * std::size_t{count});
    for (std::uint64_t& key : keys) key = random() % (count / 4 + 1) * 0x9E3779B97F4A7C15U >> 1U;
    std::vector<std::uint32_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0U);
    const Buffer key_buffer = Buffer::holding(cuda::device_space(), keys);
    const Buffer order_buffer = Buffer::holding(cuda::device_space(), order);
    const cuda::Pairs pairs{key_buffer.data<std::uint64_t>(), order_buffer.data<std::uint32_t>()};
    Buffer scratch;
    const cuda::Pairs sorted =
        cuda::sort_pairs(gpu, scratch, pairs, {pairs.keys + count, pairs.values + count}, count, 63);
    gpu.wait();

    std::vector<std::uint64_t> sorted_keys(count);
    std::vector<std::uint32_t> sorted_order(count);
    cuda::copy(sorted_keys.data(), sorted.keys, count * sizeof(std::uint64_t));
    cuda::copy(sorted_order.data(), sorted.values, count * sizeof(std::uint32_t));
    order.resize(count);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return keys[i]; });
    EXPECT_EQ(sorted_order, order) << count;
    EXPECT_TRUE(std::ranges::equal(sorted_keys, order, {}, {}, [&](std::uint32_t i) { return keys[i]; }))
        << count;
  }
}

}  // namespace
}  // namespace motes::test
#endif
