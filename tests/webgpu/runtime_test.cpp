#include <numeric>
#include <random>
#include <thread>

#include "sim/base/error.hpp"
#include "sim/device/webgpu/backend.hpp"
#include "sim/webgpu/sort.hpp"
#include "tests/webgpu/on_webgpu.hpp"

namespace motes::test {
namespace {

using Words = std::vector<std::uint32_t>;
using WebgpuRuntime = OnWebgpu;

webgpu::Kernel adding_kernel(std::uint32_t group_size = 256) {
  return {webgpu::Source().text(R"(
var<uniform> amount: u32;
var<storage, read_write> values: array<u32>;
@compute @workgroup_size(group_size)
fn add(@builtin(global_invocation_id) id: vec3u) {
  let i = thread_index(id);
  if i < launch.count { values[i] += amount; }
})"),
          "add",
          {"values"},
          group_size};
}

TEST_F(WebgpuRuntime, ReadsWritesAndCopiesAnyBytes) {
  std::vector<std::uint8_t> expected(23);
  std::iota(expected.begin(), expected.end(), 1);
  const Buffer buffer = upload(expected);
  buffer.write(std::vector<std::uint8_t>(10, 99), 3);
  std::fill_n(expected.begin() + 3, 10, 99);
  EXPECT_EQ(download<std::uint8_t>(buffer), expected);
  EXPECT_EQ(buffer.element<std::uint8_t>(13), 14);

  const Buffer copy = upload(std::vector<std::uint8_t>(23, 7));
  queue().copy(copy, buffer, 18);
  std::fill(expected.begin() + 18, expected.end(), 7);
  EXPECT_EQ(download<std::uint8_t>(copy), expected);
  queue().copy(copy, buffer, 20);  // one vector and one word
  expected[18] = 19;
  expected[19] = 20;
  EXPECT_EQ(download<std::uint8_t>(copy), expected);
  copy.clear();
  EXPECT_EQ(download<std::uint8_t>(copy), std::vector<std::uint8_t>(23));
}

// More than the ring of uniforms and one set of queries hold.
TEST_F(WebgpuRuntime, KeepsManyDispatchesInOrderAndTimesThem) {
  const webgpu::Kernel add = adding_kernel();
  const Buffer values = upload(Words(33, 5));
  queue().clear(values, 4, 8);
  for (std::uint32_t k = 1; k <= 2500; ++k) queue().dispatch(add, 32, k, {values});
  EXPECT_EQ(values.element<std::uint32_t>(0), 5 + 2500 * 2501 / 2);
  EXPECT_EQ(values.element<std::uint32_t>(1), 2500 * 2501 / 2);
  EXPECT_EQ(values.element<std::uint32_t>(32), 5);

  const double begin_ms = now_ms();
  for (int k = 0; k < 600; ++k)
    queue().time({Stage::kernel, "add"}, [&] { queue().dispatch(add, 33, 1U, {values}); });
  queue().add_work(values, [](const webgpu::Queue::Counters& counters) {
    return Work{.interactions = 1.0 * static_cast<std::uint32_t>(counters[1])};
  });
  Timeline timeline;
  queue().finish(timeline);
  const std::vector<Span> spans = timeline.take();
  ASSERT_EQ(spans.size(), 600);
  EXPECT_EQ(spans.back().task.work.interactions, 2500 * 2501 / 2 + 600);
  EXPECT_GE(spans.front().begin_ms, begin_ms);
  EXPECT_GT(spans.back().end_ms, spans.front().end_ms);
  EXPECT_TRUE(std::ranges::is_sorted(spans, {}, &Span::begin_ms));
}

TEST_F(WebgpuRuntime, DispatchesBeyondOneRowOfGroups) {
  const Buffer values = upload(Words(70'002));
  queue().dispatch(adding_kernel(1), 70'001, 1U, {values});
  Words expected(70'002, 1);
  expected.back() = 0;
  EXPECT_EQ(download<std::uint32_t>(values), expected);
}

TEST_F(WebgpuRuntime, SplitsAnArrayThatIsLargerThanABinding) {
  const auto boundary = static_cast<std::int64_t>(queue().max_binding_bytes() / 4);
  const Buffer values(queue().space(), queue().max_binding_bytes() + 1024);
  values.write(Words(256, 1), boundary - 128);
  queue().dispatch(adding_kernel(), {boundary - 64, boundary + 33}, 2U, {webgpu::per_thread(values, 4)});
  const Buffer copy(queue().space(), 1024);
  queue().copy(copy, 0, values, 4 * (boundary - 128), 1024);
  Words expected(256, 1);
  std::fill_n(expected.begin() + 64, 97, 3);
  EXPECT_EQ(download<std::uint32_t>(copy), expected);
  Words read(256);
  values.read(read, boundary - 128);
  EXPECT_EQ(read, expected);
  const Buffer whole_copy(queue().space(), values.bytes());
  queue().copy(whole_copy, values, values.bytes());
  whole_copy.read(read, boundary - 128);
  EXPECT_EQ(read, expected);
}

TEST_F(WebgpuRuntime, ServesSeveralThreads) {
  const auto count_up = [](std::uint32_t amount) {
    const std::unique_ptr<Queue> own = Backend::webgpu->open(0)->make_queue();
    const auto& gpu = dynamic_cast<webgpu::Queue&>(*own);
    const webgpu::Kernel add = adding_kernel();
    const Buffer values = Buffer::holding(gpu.space(), Words(1));
    Timeline timeline;
    for (std::uint32_t k = 1; k <= 100; ++k) {
      own->time({}, [&] { gpu.dispatch(add, 1, amount, {values}); });
      if (k % 3 == 0) own->finish(timeline);
      EXPECT_EQ(values.element<std::uint32_t>(), k * amount);
    }
  };
  const std::jthread other(count_up, 3);
  count_up(5);
}

TEST_F(WebgpuRuntime, ReportsWhereAShaderIsWrongAndCarriesOn) {
  const webgpu::Kernel wrong(webgpu::Source{"scan.wgsl"}.text("\n\nfn broken( {}", "own.wgsl"), "broken", {});
  EXPECT_TRUE(contains(error_of<GpuError>([&] { queue().dispatch(wrong, 1, {}, {}); }), "own.wgsl:3"));
  const Buffer values = upload(Words{1});
  queue().dispatch(adding_kernel(), 1, 2U, {values});
  EXPECT_EQ(values.element<std::uint32_t>(), 3);
}

TEST_F(WebgpuRuntime, ALostDeviceFailsEveryCall) {
  const std::shared_ptr<Device> device = webgpu::open_separately(0);
  const std::unique_ptr<Queue> own = device->make_queue();
  const Buffer values = Buffer::holding(device->memory(), Words{1});
  EXPECT_GT(device->time_arithmetic(*own, false), 0);
  EXPECT_FALSE(device->is_lost());
  webgpu::imitate_loss(*device);
  EXPECT_TRUE(device->is_lost());
  EXPECT_TRUE(contains(error_of<GpuError>([&] { own->wait(); }), "lost"));
  EXPECT_THROW(static_cast<void>(values.element<std::uint32_t>()), GpuError);
  EXPECT_FALSE(Backend::webgpu->open(0)->is_lost());
}

TEST_F(WebgpuRuntime, ASoftwareAdapterIsUsedOnlyWhenNamed) {
  const Machine named = Machine::detect({.backend = Backend::webgpu});
  ASSERT_TRUE(named.has(Backend::webgpu));
  const ExecutionConfig execution = named.on(Backend::webgpu, {});
  const bool software = named.is_software(execution);
  EXPECT_EQ(named.describe(execution).find("software") != std::string::npos, software);
  Machine unnamed = Machine::detect({.backend = Backend::gpu, .disabled = {Backend::gpu}});
  EXPECT_EQ(unnamed.has(Backend::webgpu), !software);
  unnamed.look_for(Backend::webgpu);
  EXPECT_TRUE(unnamed.has(Backend::webgpu));
  EXPECT_EQ(unnamed.has_gpu(), !software);
  EXPECT_EQ(unnamed.resolve(std::nullopt), software ? Backend::cpu : Backend::webgpu);
  EXPECT_EQ(unnamed.resolve(Backend::gpu), software ? Backend::gpu : Backend::webgpu);
}

Words random_words(std::size_t count) {
  std::mt19937 random(static_cast<std::uint32_t>(count));
  Words words(count);
  for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random());
  return words;
}

TEST_F(WebgpuRuntime, ScansAtAwkwardCounts) {
  webgpu::Scanner scanner;
  for (const std::size_t count : {0, 1, 33, 4096, 4097, 70'003, 4096 * 1024, 4096 * 1024 + 1}) {
    Words words = random_words(count + 1);  // the last must stay as it is
    const Buffer buffer = upload(words);
    scanner.scan(queue(), buffer, static_cast<std::int64_t>(count));
    std::exclusive_scan(words.begin(), words.end() - 1, words.begin(), 0U);
    EXPECT_TRUE(download<std::uint32_t>(buffer) == words) << count;
  }
}

TEST_F(WebgpuRuntime, SortsStablyByTheGivenBits) {
  using Values = webgpu::Sorter::Values;
  webgpu::Sorter sorter;
  for (const std::size_t count : {1, 33, 1025, 2048, 20'001}) {
    for (const int bits : {0, 1, 8, 13, 20, 32}) {
      const Words keys = random_words(count);
      Words order(count);
      std::iota(order.begin(), order.end(), 0);
      const Buffer sorted_keys = upload(keys);
      const Buffer values = upload(bits % 2 == 0 ? keys : order);
      sorter.sort(queue(), sorted_keys, values, std::ssize(keys), bits,
                  bits % 2 == 0 ? Values::indices : Values::given);
      std::ranges::stable_sort(order, {},
                               [&](std::uint32_t i) { return keys[i] % (std::uint64_t{1} << bits); });
      EXPECT_TRUE(download<std::uint32_t>(values) == order) << count << " keys, " << bits << " bits";
      for (std::uint32_t& i : order) i = keys[i];
      EXPECT_TRUE(download<std::uint32_t>(sorted_keys) == order) << count << " keys, " << bits << " bits";
    }
  }
}

}  // namespace
}  // namespace motes::test
