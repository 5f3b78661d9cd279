#include "sim/scenes/model_registry.hpp"
#include "sim/scenes/scene_toml.hpp"
#include "tests/stress/injection.hpp"
#include "tests/stress/stage.hpp"

namespace motes::test {
namespace {

class Faults : public WithStage {
 protected:
  // Fails each large allocation of a change in turn.
  void run_out_during(Fault fault, const SimulationConfig& from,
                      const std::function<void(SimulationConfig&)>& edit) {
    LiveStage& stage = start(from);
    for (int spared = 0;; ++spared) {
      stage.loop.request(from);
      stage.play_on(2);
      const SimulationConfig before = stage.loop.wanted();
      const double time = stage.loop.displayed().time;
      stage.loop.dismiss_notice();
      const Injected injected(fault, spared, 1);
      stage.change(edit);
      stage.play_on(2);
      // Once they are all spared, the fault falls on drawing, which tries again, or on nothing.
      if (stage.notice().empty()) {
        EXPECT_GT(spared, 0);
        EXPECT_NE(stage.loop.running(), before);
        return;
      }
      EXPECT_TRUE(contains(stage.notice(), "memory")) << spared;
      EXPECT_EQ(stage.loop.running(), before) << spared;
      EXPECT_TRUE(!from.model().grows_in_place || stage.loop.displayed().time > time);
    }
  }

  static Fault own_memory() { return GetParam() == Backend::gpu ? Fault::device_memory : Fault::host_memory; }
};
ON_FAST_BACKENDS(Faults);

TEST_P(Faults, MemoryRunsOutDuringADragAndTheOldCountKeepsRunning) {
  for (const ModelPointer& model : builtin_models().all()) {
    SCOPED_TRACE(model->name);
    std::int64_t many = model->grows_in_place ? 70'000 : 17'000;
    if (model->cost_exponent == 2) many = 3000;
    run_out_during(own_memory(), scene_config(model->scenes.front().name, 100, GetParam()),
                   [&](SimulationConfig& config) { config.count = many; });
  }
  run_out_during(Fault::opengl_memory, scene_config("tidal", 100, GetParam()),
                 [](SimulationConfig& config) { config.count = 70'000; });
}

TEST_P(Faults, MemoryRunsOutDuringASwitchAndTheOldPathKeepsRunning) {
  if (GetParam() == Backend::gpu) {
    run_out_during(
        Fault::device_memory, scene_config("tidal", 70'000, Backend::cpu),
        [](SimulationConfig& config) { config.execution = execution_of(Backend::gpu, Transfer::pinned); });
    run_out_during(Fault::host_memory, scene_config("tidal", 70'000, Backend::gpu),
                   [](SimulationConfig& config) { config.execution = execution_of(Backend::cpu); });
  }
  run_out_during(Fault::host_memory, scene_config("plummer", 100, GetParam()),
                 [&](SimulationConfig& config) { config = scene_config("dam-break", 17'000, Backend::cpu); });
}

TEST_P(Faults, WithNothingToGoBackToTheCountFallsAndAtWorstTheLoopPauses) {
  const SimulationConfig config = scene_config("tidal", 70'000, GetParam());
  {
    const Injected once(own_memory(), 0, 1);
    LiveStage& stage = start(config);
    stage.play_on();
    EXPECT_TRUE(contains(stage.notice(), "The count is now 35,000"));
  }
  std::optional<Injected> for_a_while(std::in_place, Fault::opengl_memory);
  LiveStage& stage = start(config);
  stage.until([&] { return stage.loop.paused(); });
  EXPECT_TRUE(contains(stage.notice(), "Paused: making room for the particles: OpenGL ran out of memory"));
  for_a_while.reset();
  stage.loop.restart();
  stage.play_on();
}

TEST_P(Faults, MemoryRunsOutDuringASweepAndItsPointIsSkipped) {
  const FrameLoop& loop = start(scene_config("galaxies", 1000, GetParam())).loop;
  const SweepRequest request{{GetParam()}, {Transfer::pinned}, 30'000, 30'000, "", 3000};
  SweepResult result =
      begin_sweep(plan_sweep(request, loop.wanted(), loop.capabilities().machine, false), loop.capabilities());
  result.ceilings = Ceilings{};
  // Memory runs out at each large allocation in turn. Ten slices set the point up; measuring it takes minutes.
  for (int spared = 0;; ++spared) {
    const Injected injected(own_memory(), spared);
    Sweep sweep(loop.capabilities(), result);
    for (int slice = 0; slice < 10 && !Injected::happened(); ++slice) sweep.advance(10);
    if (!Injected::happened()) {
      EXPECT_GT(spared, 0);
      EXPECT_TRUE(sweep.result().skipped.empty());
      return;
    }
    while (!sweep.result().complete) sweep.advance(10);
    ASSERT_EQ(sweep.result().skipped.size(), 1U) << spared;
    EXPECT_TRUE(contains(sweep.result().skipped[0].reason, "too large")) << spared;
  }
}

TEST_P(Faults, ASceneThatCannotBeFilledLeavesTheOldOneRunning) {
  LiveStage& stage = start(scene_config("tidal", 1000, GetParam()));
  stage.play_on();
  const Scene brimful =
      parse_scene("brimful", "format = 1\nmodel = 'fluid'\n[container]\nfill_high = [1, 1, 1]\n");
  stage.loop.request(make_config(std::make_shared<Scene>(brimful), 2000, stage.loop.wanted().execution));
  stage.until([&] { return !stage.notice().empty(); });
  EXPECT_TRUE(contains(stage.notice(), "lower its fill_high"));
  stage.play_on();
  EXPECT_EQ(stage.loop.running().scene->name(), "tidal");
}

TEST_P(Faults, AStateThatIsNoLongerFinitePausesWithTheReasonUntilAReset) {
  for (const ModelPointer& model : builtin_models().all()) {
    if (model->resolve != nullptr) continue;  // a container limits speeds, and keeps every centre inside
    LiveStage& stage = start(scene_config(model->scenes.front().name, 1025, GetParam()));
    stage.play_on();
    const SimulationConfig sound = stage.loop.wanted();
    if (model->grows_in_place) {
      auto scene = std::make_shared<Scene>(*sound.scene);
      scene->physics.attractors.front().mass = 1e300;
      scene->physics.parameters.set("lifetime", 0.0);
      stage.loop.request(make_config(scene, 1025, sound.execution));
    } else {
      stage.change([](SimulationConfig& config) { config.parameters.set("dt", 1e100); });
    }
    stage.until([&] { return stage.loop.paused(); });
    EXPECT_TRUE(contains(stage.notice(), "no longer finite")) << model->name;
    stage.loop.request(sound);
    stage.loop.restart();
    stage.play_on();
  }
}

TEST_P(Faults, AShaderThatWillNotCompileGivesWayToAPlainerPicture) {
  struct Case {
    const char* scene;
    std::int64_t count;
    const char* broken;
  };
  // Compute shaders alone; those of spheres; and all there are.
  for (const auto [scene, count, broken] : {Case{"tidal", 1000, "#version 430"},
                                            {"ball-pit", 300, "sun_projection"},
                                            {"plummer", 300, "#version"},
                                            {"dam-break", 300, "#version"}}) {
    const Injected injected(Fault::shader, 0, 1 << 30, broken);
    LiveStage& stage = start(scene_config(scene, count, GetParam()), {.cpu_drawing = true});
    stage.settings.overlay = false;
    stage.loop.viewer().view.cells = true;
    stage.play_on();
    EXPECT_TRUE(contains(stage.notice(), "does not compile")) << scene;
    EXPECT_EQ(stage.loop.renderer().drawn(), count);
    stage.loop.dismiss_notice();
    stage.play_on();
    EXPECT_EQ(stage.notice(), "");
    EXPECT_GT(std::ranges::max(stage.picture.read().pixels), 100) << scene;
  }
}

TEST_P(Faults, APictureOfOnePixelHarmsNoScene) {
  LiveStage& stage = start(scene_config("tidal", 1000, GetParam()), {.cpu_drawing = true});
  for (const ModelPointer& model : builtin_models().all()) {
    stage.loop.request(scene_config(model->scenes.front().name, 200, GetParam()));
    for (const gl::Size size : {gl::Size{1, 1}, {300, 1}, {1, 300}}) {
      stage.picture.resize(size);
      stage.play_on(2);
      EXPECT_EQ(stage.notice(), "");
    }
  }
}

TEST_P(Faults, AFrameSoSlowThatCtrlIsReleasedWithItsKeyKeepsTheShortcut) {
  LiveStage& stage = start(scene_config("tidal", 100, GetParam()));
  ImGuiIO& io = ImGui::GetIO();
  io.AddKeyEvent(ImGuiMod_Ctrl, true);
  stage.frame();
  io.AddKeyEvent(ImGuiKey_S, true);
  io.AddKeyEvent(ImGuiMod_Ctrl, false);
  stage.frame();
  EXPECT_TRUE(stage.overlay.showing_files());
  EXPECT_FALSE(stage.overlay.showing_sweep());
}

class GpuFaults : public WithStage {};
INSTANTIATE_TEST_SUITE_P(, GpuFaults, testing::Values(Backend::gpu), backend_label);

TEST_P(GpuFaults, InteropRefusedAtTheStartOrLaterGivesWayToCopies) {
  const SimulationConfig config = scene_config("tidal", 1000, Backend::gpu);
  if (start(config).loop.capabilities().no_interop) GTEST_SKIP() << "there is no interop to refuse";
  for (const Fault fault : {Fault::registering, Fault::mapping}) {
    {
      const Injected from_the_start(fault);
      LiveStage& stage = start(config);
      stage.play_on();
      EXPECT_TRUE(stage.loop.running().execution.uses(Transfer::pinned));
      EXPECT_TRUE(contains(stage.loop.capabilities().no_interop.value().cause, "CUDA error"));
    }
    LiveStage& stage = start(config);
    stage.play_on(10);
    const double time = stage.loop.displayed().time;
    const Injected later(fault);
    stage.change([](SimulationConfig& more) { more.count = 500'000; });
    stage.until([&] { return !stage.notice().empty(); });
    stage.play_on(1);
    EXPECT_TRUE(contains(stage.notice(), "Interop failed"));
    EXPECT_TRUE(stage.loop.running().execution.uses(Transfer::pinned));
    EXPECT_GT(stage.loop.displayed().time, time);
  }
}

TEST_P(GpuFaults, AStickyErrorGoesOnWithTheCpuAndOffersARelaunch) {
  // At each wait of a frame: before, while and after OpenGL's buffers are mapped.
  for (int spared = 0; spared < 7; ++spared) {
    LiveStage& stage = start(scene_config("plummer", 1000, Backend::gpu));
    stage.play_on();
    const Injected injected(Fault::lost_gpu, spared);
    stage.until([&] { return stage.loop.lost_on_gpu().has_value(); });
    EXPECT_TRUE(contains(stage.notice(), "CUDA error 700"));
    EXPECT_TRUE(contains(stage.notice(), "plummer has started again on the CPU"));
    stage.play_on();
    EXPECT_FALSE(stage.loop.running().execution.on_gpu());
    EXPECT_EQ(stage.loop.renderer().drawn(), 1000);
    EXPECT_TRUE(stage.overlay.widget_bounds().contains("relaunch"));
  }
}

}  // namespace
}  // namespace motes::test
