// The limits of a laptop's graphics, imitated through OpenGL's table of functions and CUDA's results.
#include "tests/stress/injection.hpp"
#include "tests/stress/live_application.hpp"
#include "tests/support/images.hpp"

namespace motes::test {
namespace {

class SmallMachine : public WithApplication {};
ON_FAST_BACKENDS(SmallMachine);

TEST_P(SmallMachine, SpheresLargerThanAPointMayBeAreDrawnWhole) {
  const auto picture = [&](float max_point_size) {
    const Injected limit(Fault::point_size, 0, 1 << 30, std::to_string(max_point_size));
    LiveApplication& live = start(scene_config("ball-pit", 12, GetParam()), {.cpu_drawing = true}, {400, 300},
                                  {.timing = Timing::recorded});
    live.app.tick();
    EXPECT_EQ(Injected::happened(), max_point_size > 8) << "whether points were drawn";
    return live.surface.read();
  };
  const Image whole = picture(255);
  EXPECT_GT(mean_level(whole), 10);
  EXPECT_LT(mean_difference(picture(8), whole), 0.05);
}

TEST_P(SmallMachine, DrawingIsTimedWithoutTimestamps) {
  gl::Info mac;
  mac.timestamp_bits = 0;
  gl::Timer timer(mac, true);
  timer.time({Stage::draw, "wait"}, [] { sleep_until(now_ms() + 2); });
  Timeline timeline;
  timer.poll(timeline);
  EXPECT_GE(timeline.take().at(0).ms(), 1);
}

TEST_P(SmallMachine, RenderTargetsCountAgainstTheMemory) {
  LiveApplication& live = start(scene_config("tidal", 1000, GetParam()));
  live.play_on();
  const Scene water = *scene_config("dam-break", 1, GetParam()).scene;
  const Renderer& renderer = live.app.viewport.renderer();
  EXPECT_EQ(renderer.unallocated_target_bytes(*live.app.runner.running().scene), 0);
  EXPECT_GE(renderer.unallocated_target_bytes(water) / (200 * 150), 650e6 / (3840 * 2160));
  const MemoryBudget card{.per_particle = {.device = 40}, .available = {.host = 8e9, .device = 1.8e9}};
  EXPECT_LT(card.without({.device = 650e6}).largest_count() * 40, 1.8e9 - 650e6);
}

class SmallGpu : public WithApplication {};
INSTANTIATE_TEST_SUITE_P(, SmallGpu, testing::Values(Backend::gpu), backend_label);

TEST_P(SmallGpu, AnErrorThatIsNotStickyKeepsTheGpu) {
  for (const Fault fault : {Fault::launch_memory, Fault::launch_refused}) {
    LiveApplication& live = start(scene_config("tidal", 1000, Backend::gpu));
    live.play_on();
    const Injected injected(fault, 0, 1);
    live.change([](SimulationConfig& config) { config.count = 2000; });
    live.until([&] { return !live.notice().empty(); });
    EXPECT_TRUE(contains(live.notice(), "CUDA error"));
    EXPECT_FALSE(live.app.runner.lost_on_gpu());
    live.app.runner.set_paused(false);
    live.play_on();
    EXPECT_TRUE(live.app.runner.running().execution.on_gpu());
  }
}

}  // namespace
}  // namespace motes::test
