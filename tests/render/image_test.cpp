#include <algorithm>

#include "app/application/application.hpp"
#include "app/viewport/probe.hpp"
#include "embedded/fixtures.hpp"
#include "render/gl/offscreen.hpp"
#include "sim/models/field/setup.hpp"
#include "sim/scenes/scene_toml.hpp"
#include "tests/support/containers.hpp"
#include "tests/support/images.hpp"

namespace motes::test {
namespace {

constexpr gl::Size image_size{320, 240};

constexpr Disabled shaders_only{.cpu_drawing = true};

struct Spot {
  double x, y;
};

// The centre of the nearly white pixels.
Spot brightest(const Image& image) {
  Spot sum{0, 0};
  double count = 0;
  const int peak = *std::ranges::max_element(image.pixels);
  for (int y = 0; y < image.size.height; ++y) {
    for (int x = 0; x < image.size.width; ++x) {
      if (image.pixels[3 * static_cast<std::size_t>(y * image.size.width + x) + 2] < 0.9 * peak) continue;
      sum = {sum.x + x + 0.5, sum.y + y + 0.5};
      ++count;
    }
  }
  return {sum.x / count, sum.y / count};
}

// The means of blocks of 8 by 8 pixels.
Image shrunk(const Image& image) {
  constexpr int side = 8;
  Image small{{image.size.width / side, image.size.height / side}, {}};
  for (int y = 0; y < small.size.height; ++y) {
    for (int value = 0; value < 3 * small.size.width; ++value) {
      int sum = 0;
      for (int k = 0; k < side * side; ++k) {
        const int pixel = (y * side + k / side) * image.size.width + value / 3 * side + k % side;
        sum += image.pixels[3 * static_cast<std::size_t>(pixel) + value % 3];
      }
      small.pixels.push_back(static_cast<std::uint8_t>(sum / (side * side)));
    }
  }
  return small;
}

SimulationConfig smooth_discs(std::int64_t count, Backend backend) {
  const Scene scene = parse_scene("discs", bytes_of(embedded::fixtures(), "smooth-discs.toml"));
  return make_config(std::make_shared<Scene>(scene), count, execution_of(backend));
}

class Images : public testing::Test {
 protected:
  void SetUp() override {
    try {
      surface_ = std::make_unique<HeadlessSurface>(image_size, 0);
    } catch (const gl::Error& error) {
      SKIP_GPU_TEST(std::string("there is no OpenGL: ") + error.what());
    }
  }

  Capabilities capabilities(const Disabled& disabled = {}) {
    return probe_capabilities(detect_machine(disabled, {.gpus = true}), surface_->info(), 0, disabled);
  }

  std::unique_ptr<Application> application_for(const SimulationConfig& config, Timing timing = Timing::recorded,
                                               const Disabled& disabled = {}) {
    return std::make_unique<Application>(capabilities(disabled), *surface_, config,
                                         Application::Options{.timing = timing});
  }

  Image render(const SimulationConfig& config, int frames, const Disabled& disabled = {}) {
    const auto app = application_for(config, Timing::recorded, disabled);
    for (int k = 0; k < frames; ++k) app->tick();
    return render();
  }

  Image render() { return surface_->read(); }

  // A cloud of `count` that stays one point, and moves right and up across a camera 4 away.
  static SimulationConfig moving_point(Backend backend, std::int64_t count) {
    auto scene = std::make_shared<Scene>(*scene_config("fountain", 1, backend).scene);
    scene->physics.parameters = scene->model().parameters;
    scene->physics.setup.edit<field::Setup>().sources = {
        {.shape = Shape::cube, .velocity = {5, 0, 2}, .radius = 0}};
    scene->view.viewpoint = {.distance = 4, .pitch_degrees = 0};
    scene->view.look = {.typical = 100, .exposure = 0.001};
    return make_config(scene, count, execution_of(backend));
  }

  void expect_pixels_follow(Backend backend, const Disabled& disabled = {}) {
    for (const std::int64_t count : {1, 33, 1025, 200'001}) {
      const auto app = application_for(moving_point(backend, count), Timing::recorded, disabled);
      for (int frame = 1; frame <= 12; ++frame) {
        app->tick();
        const double pixels = 0.01 * frame * Camera::focal_length * image_size.height / 4;
        EXPECT_NEAR(brightest(render()).x, 160 + 5 * pixels, 0.8) << count << " particles, frame " << frame;
        EXPECT_NEAR(brightest(render()).y, 120 - 2 * pixels, 0.8) << count << " particles, frame " << frame;
      }
    }
  }

 private:
  std::unique_ptr<HeadlessSurface> surface_;
};

TEST_F(Images, ShowTheColoursThatParticlesBrought) {
  for (const std::size_t count : {34, 100'002}) {
    // Orange on the left, and blue on the right.
    auto scene = std::make_shared<Scene>(*scene_config("galaxies", 1, Backend::cpu).scene);
    for (std::size_t i = 0; i < count; ++i) {
      scene->physics.bodies.push_back({{i % 2 == 0 ? -1.0 : 1.0, 0, 0}, {0, 0, 0}, 1});
      scene->view.colours.push_back(i % 2 == 0 ? 0xFF8000 : 0x0000FF);
    }
    scene->view.viewpoint = {.distance = 4, .pitch_degrees = 0};
    scene->view.look = {.exposure = 1e-4};
    const Backend backend = capabilities().machine.has_gpu() ? Backend::gpu : Backend::cpu;
    for (const Disabled& disabled : {Disabled{}, shaders_only}) {
      const auto app =
          application_for(make_config(scene, 0, execution_of(backend)), Timing::recorded, disabled);
      app->runner.set_paused(true);
      app->tick();
      const Image image = render();
      const auto level = [&](std::size_t x, std::size_t channel) {
        return int{image.pixels[3 * (120 * 320 + x) + channel]};
      };
      EXPECT_GT(level(76, 0), level(76, 1) + 10) << count << app->viewport.renderer().technique();
      EXPECT_GT(level(76, 1), level(76, 2) + 10) << count << app->viewport.renderer().technique();
      EXPECT_GT(level(244, 2), 2 * std::max(level(244, 0), level(244, 1)))
          << count << app->viewport.renderer().technique();
    }
  }
}

TEST_F(Images, ASphereHasItsSizeIsLitFromAboveAndHidesWhatIsBehind) {
  const auto config = edited(scene_config("lattice", 0, Backend::cpu, Precision::f32, {"gravity=0"}),
                             [](Scene& scene, Container& container) {
                               // The near one is red and the far one green. They are drawn near one first.
                               scene.physics.bodies = {{{0, -0.5, 1}, {0, 0, 0}, unit_ball_volume * 0.027},
                                                       {{0, 0.5, 1}, {0, 0, 0}, unit_ball_volume * 0.027}};
                               container.spacing = 0.6;
                               scene.view.viewpoint = {.target = {0, 0, 1}, .distance = 4, .pitch_degrees = 0};
                               scene.view.look.colouring = Colouring::index;
                               scene.view.look.typical = 1;
                               scene.view.look.palette = {{{1, 0, 0}, {0, 1, 0}, {0, 1, 0}, {0, 1, 0}}};
                             });
  for (const Disabled& disabled :
       {Disabled{}, shaders_only, Disabled{.compute_shaders = true, .cpu_drawing = true}}) {
    const Image image = render(config, 1, disabled);
    const auto level = [&](int x, int y, int channel) { return image.pixels[3 * (y * 320 + x) + channel]; };
    int red = 0;
    for (int k = 0; k < 320 * 240; ++k) {
      red += level(k, 0, 0) > level(k, 0, 1) + 30 ? 1 : 0;
      ASSERT_LT(level(k, 0, 1), level(k, 0, 0) + 60);
    }
    const double radius = 0.3 * Camera::focal_length * 240 / 3.5;
    EXPECT_NEAR(red / (std::numbers::pi * radius * radius), 1, 0.08);
    EXPECT_GT(level(160, 100, 0), level(160, 140, 0) + 40);
  }
}

TEST_F(Images, SmallSpheresLookTheSameWithAndWithoutComputeShaders) {
  const SimulationConfig config = scene_config("ball-pit", 60'001, Backend::cpu, Precision::f32, {"dt=1e-4"});
  const Image rasterised = render(config, 1, {.compute_shaders = true, .cpu_drawing = true});
  EXPECT_GT(mean_level(rasterised), 20);
  EXPECT_LT(mean_difference(render(config, 1, shaders_only), rasterised), 0.1);
}

TEST_F(Images, ExposureMakesUpForHalfOfAChangeInTheLight) {
  const auto gain_at = [](float light) {
    Exposure exposure;
    exposure.adapt_to(std::vector{glm::vec3(0), glm::vec3(light), glm::vec3(light / 4)});
    return exposure.gain();
  };
  EXPECT_NEAR(gain_at(0.25F) / gain_at(1), 2, 1e-5);
  SimulationConfig config = scene_config("plummer", 1025, Backend::cpu);
  const auto at_exposure = [&](double exposure, const Disabled& disabled) {
    auto scene = std::make_shared<Scene>(*config.scene);
    scene->view.look.exposure = exposure;
    config.scene = scene;
    return mean_level(render(config, 1, disabled));
  };
  // Levels are square roots of light, so without it four times the light would nearly double them.
  for (const Disabled& disabled : {Disabled{}, shaders_only})
    EXPECT_NEAR(at_exposure(8, disabled) / at_exposure(2, disabled), 1.25, 0.17);
}

TEST_F(Images, ACrowdedCloudLosesNoLight) {
  const auto picture_at = [&](double magnification) {
    const auto app = application_for(smooth_discs(300'001, Backend::cpu), Timing::recorded, shaders_only);
    app->tick();
    app->viewport.controls.camera.zoom(std::log(magnification) / std::log(Camera::magnification_per_notch));
    app->tick();
    return render();
  };
  EXPECT_LT(mean_difference(picture_at(0.49999), picture_at(0.50001)), 0.01);
}

TEST_F(Images, WaterLooksTheSameWithAndWithoutComputeShaders) {
  const SimulationConfig config = scene_config("dam-break", 2000, Backend::cpu);
  const Image with = render(config, 5, shaders_only);
  EXPECT_LT(mean_difference(with, render(config, 5, {.compute_shaders = true, .cpu_drawing = true})), 0.1);
  EXPECT_GT(mean_difference(with, render(config, 40, shaders_only)), 0.5);
}

TEST_F(Images, PixelsFollowParticlesFromTheCpu) {
  expect_pixels_follow(Backend::cpu);
  expect_pixels_follow(Backend::cpu_scalar, shaders_only);
}

TEST_F(Images, PixelsFollowParticlesFromTheGpu) {
  SKIP_WITHOUT_GPU();
  expect_pixels_follow(Backend::gpu);
}

TEST_F(Images, AreEqualAcrossTransferModesAndLikeTheCpus) {
  SKIP_WITHOUT_GPU();
  if (const auto limitation = capabilities().no_interop)
    SKIP_GPU_TEST("there is no interop: " + limitation->cause);
  for (const auto& [scene, count] : {std::pair{"tidal", 33}, {"tidal", 300'001}, {"plummer", 1025}}) {
    SimulationConfig config = scene_config(scene, count, Backend::gpu);
    const Image through_interop = render(config, 5);
    EXPECT_GT(mean_difference(through_interop, render(config, 30)), 0.2);
    for (const Transfer mode : {Transfer::pinned, Transfer::pageable, Transfer::round_trip}) {
      config.execution.transfer = mode;
      EXPECT_EQ(mean_difference(render(config, 5), through_interop), 0)
          << scene << " through " << name_of(mode);
    }
    config.execution.backend = Backend::cpu;
    EXPECT_LT(mean_difference(render(config, 5), through_interop), 0.05) << scene;
  }
}

TEST_F(Images, EachTransferModeIsChargedForItsOwnCopies) {
  SKIP_WITHOUT_GPU();
  if (const auto limitation = capabilities().no_interop)
    SKIP_GPU_TEST("there is no interop: " + limitation->cause);
  SimulationConfig config = scene_config("tidal", 1025, Backend::gpu);
  const auto app = application_for(config);
  for (const auto& [mode, bytes] : {std::pair{Transfer::interop, 0},
                                    {Transfer::pinned, 16},
                                    {Transfer::round_trip, 40},
                                    {Transfer::pageable, 16},
                                    {Transfer::interop, 0}}) {
    config.execution.transfer = mode;
    app->runner.request(config);
    app->tick();
    const StageBreakdown frame = app->tick().breakdowns.at(0);
    EXPECT_EQ(frame.stages[Stage::interop] > 0, mode == Transfer::interop);
    EXPECT_EQ(frame.work(Stage::upload).bytes, 1025 * bytes) << name_of(mode);
    EXPECT_EQ(frame.work(Stage::download).bytes, 1025 * bytes) << name_of(mode);
    EXPECT_EQ(app->runner.memory().host == 0, mode == Transfer::interop);
  }
  EXPECT_NEAR(app->viewport.displayed().time, 10 * config.parameters["dt"], 1e-12);
}

TEST_F(Images, WithoutInteropTheGpuGoesOnWithCopies) {
  SKIP_WITHOUT_GPU();
  const auto app =
      application_for(scene_config("tidal", 1025, Backend::gpu), Timing::recorded, {.interop = true});
  EXPECT_GT(app->tick().breakdowns.at(0).stages[Stage::download], 0);
  EXPECT_TRUE(app->runner.running().execution.uses(Transfer::pinned));
}

TEST_F(Images, BrightnessHoldsAcrossCounts) {
  const Backend backend = capabilities().machine.has_gpu() ? Backend::gpu : Backend::cpu;
  for (const Disabled& disabled : {Disabled{}, shaders_only}) {
    const auto level = [&](std::int64_t count) {
      return mean_level(render(smooth_discs(count, backend), 1, disabled));
    };
    const double reference = level(100'000);
    for (const std::int64_t count : {1'000, 10'000, backend == Backend::gpu ? 20'000'000 : 1'000'000}) {
      EXPECT_NEAR(level(count) / reference, 1, 0.1) << count;
    }
  }
}

TEST_F(Images, AllTechniquesAgree) {
  const SimulationConfig config = smooth_discs(150'000, Backend::cpu);
  const Image sprites = render(config, 1, {.compute_shaders = true, .cpu_drawing = true});
  EXPECT_GT(mean_level(sprites), 12);
  EXPECT_LT(mean_difference(render(config, 1, shaders_only), sprites), 0.6);
  EXPECT_LT(mean_difference(render(config, 1), sprites), 3);  // in software, the glow is simpler
}

TEST_F(Images, ComputeSpritesLookLikeRasterisedOnes) {
  for (const char* scene : {"tidal", "fountain", "rings"}) {
    const SimulationConfig config = scene_config(scene, 20'001, Backend::cpu);
    const Image rasterised = render(config, 1, {});
    EXPECT_GT(mean_level(rasterised), 3) << scene;
    EXPECT_LT(mean_difference(render(config, 1, {.compute_shaders = true}), rasterised), 0.3) << scene;
  }
}

// Each technique spreads a lone particle over its pixels differently, so these are compared in blocks.
TEST_F(Images, AllTechniquesShowTheSameDust) {
  const SimulationConfig config = scene_config("tidal", 150'000, Backend::cpu);
  SimulationConfig clear = config;
  auto scene = std::make_shared<Scene>(*config.scene);
  scene->view.look.dust = 1e-6;
  clear.scene = scene;
  const Image sprites = shrunk(render(config, 1, {.compute_shaders = true, .cpu_drawing = true}));
  const double effect_of_dust = mean_difference(shrunk(render(clear, 1, shaders_only)), sprites);
  EXPECT_LT(mean_difference(shrunk(render(config, 1, shaders_only)), sprites), 0.25 * effect_of_dust);
  EXPECT_LT(mean_difference(shrunk(render(config, 1)), sprites),
            0.6 * effect_of_dust);  // with the simpler glow
}

// Nine million vertices also take more than one of a software renderer's storage blocks.
TEST_F(Images, EveryParticleInOnePixelDoesNotOverflow) {
  const auto point = [&](std::int64_t count) {
    return render(moving_point(Backend::cpu, count), 1, shaders_only);
  };
  EXPECT_LT(mean_difference(point(9'000'000), point(200'000)), 0.05);
}

TEST_F(Images, GrowingAndShrinkingAcrossBuffersDrawsEveryParticle) {
  const Backend backend = capabilities().machine.has_gpu() ? Backend::gpu : Backend::cpu;
  SimulationConfig config = scene_config("tidal", 1025, backend);
  const auto app = application_for(config);
  app->runner.set_paused(true);
  for (const std::int64_t count : {1025, 70'001, 400'001, 1'100'001, 33, 250'001}) {
    config.count = count;
    app->runner.request(config);
    app->tick();
    const Image grown = render();
    const auto fresh = application_for(config);
    fresh->runner.set_paused(true);
    fresh->tick();
    EXPECT_EQ(mean_difference(grown, render()), 0) << count;
  }
}

// Takes a known minimum time to lay out, and notes when a frame first and last calls it.
class SlowInterface final : public UserInterface {
 public:
  static constexpr double layout_ms = 20;

  double first_call_ms = 0;
  double last_call_ms = 0;

  void handle_input() override { first_call_ms = now_ms(); }
  void lay_out() override { sleep_until(now_ms() + layout_ms); }
  void draw() override { last_call_ms = now_ms(); }
};

TEST_F(Images, LiveFramesCoverAllTheWallTimeAndWhatNoStageDidIsWaiting) {
  const auto app = application_for(scene_config("tidal", 1025, Backend::cpu), Timing::live);
  SlowInterface ui;
  std::vector<StageBreakdown> frames;
  const auto tick = [&] { std::ranges::copy(app->tick(&ui).breakdowns, std::back_inserter(frames)); };
  const double before_ms = now_ms();
  tick();
  const double first_call_ms = ui.first_call_ms;
  constexpr double gap_ms = 50;
  sleep_until(now_ms() + gap_ms);
  tick();
  const double last_call_ms = ui.last_call_ms;
  const double after_ms = now_ms();
  while (frames.size() < 2) tick();
  EXPECT_GE(frames[0].ms() + frames[1].ms(), last_call_ms - first_call_ms);
  EXPECT_LE(frames[0].ms() + frames[1].ms(), after_ms - before_ms);
  // On a GPU, some of the first frame's drawing may fall into the gap.
  EXPECT_GE(frames[1].stages[Stage::waiting] + frames[1].stages[Stage::draw] + frames[1].stages[Stage::ui],
            gap_ms + SlowInterface::layout_ms);
  EXPECT_GT(frames[1].stages[Stage::waiting], 0);
}

TEST_F(Images, AFramesStagesAddUpToItsWallTime) {
  const auto app = application_for(scene_config("plummer", 1025, Backend::cpu));
  app->warm_up(1);
  SlowInterface ui;
  const double begin = now_ms();
  const StageBreakdown frame = app->tick(&ui).breakdowns.at(0);
  EXPECT_LE(frame.ms(), now_ms() - begin);
  EXPECT_GE(frame.ms(), ui.last_call_ms - ui.first_call_ms);
  // Nothing overlaps in this frame, so each stage has exactly the time of its own tasks.
  StageTimes tasks;
  for (const TaskTotal& total : frame.tasks) tasks[total.task.stage] += total.ms;
  for (const Stage stage : {Stage::kernel, Stage::upload})
    EXPECT_NEAR(frame.stages[stage], tasks[stage], 1e-6) << name_of(stage);
  EXPECT_NEAR(frame.stages[Stage::ui], tasks[Stage::ui],
              app->capabilities.opengl.software ? 1e-6 : tasks[Stage::draw] + 1);
  EXPECT_GE(frame.stages[Stage::ui], SlowInterface::layout_ms - 1e-3);
  for (const Stage stage : {Stage::kernel, Stage::upload, Stage::draw})
    EXPECT_GT(frame.stages[stage], 0) << name_of(stage);
  EXPECT_EQ(frame.stages[Stage::download], 0);
  EXPECT_EQ(frame.work(Stage::kernel).interactions, 2 * 1025.0 * 1025);  // the scene takes two steps per frame
}

TEST_F(Images, ALiveApplicationRefusesTooManyAndOffersWhatFits) {
  SimulationConfig config = scene_config("tidal", 1025, Backend::cpu);
  const auto app = application_for(config, Timing::live);
  while (app->viewport.displayed().time == 0) app->tick();
  const double time = app->viewport.displayed().time;
  config.count = 900'000'000'000;
  app->runner.request(config);
  while (app->notices.all().empty()) app->tick();
  const Notice notice = app->notices.all().front();
  EXPECT_TRUE(contains(notice.text, "the largest count that fits"));
  EXPECT_GT(notice.offer.value_or(SimulationConfig{}).count, 1025);
  EXPECT_EQ(app->runner.requested().count, 1025);
  EXPECT_GE(app->viewport.displayed().time, time);
}

// The step would take most of an hour, so this ends only if frames do not wait for it and a change cancels it.
TEST_F(Images, ALiveApplicationGoesOnDuringASlowStepAndCanLeaveIt) {
  SimulationConfig config = scene_config("cube", 1'000'000, Backend::cpu_scalar);
  const auto app = application_for(config, Timing::live);
  while (app->viewport.displayed().count == 0) app->tick();
  for (int k = 0; k < 5; ++k) app->tick();
  EXPECT_TRUE(app->runner.progress());
  EXPECT_EQ(app->viewport.displayed().time, 0);
  EXPECT_FALSE(app->profiler.metrics().fps);
  config.count = 100;
  app->runner.request(config);
  while (app->viewport.displayed().time == 0) app->tick();
  EXPECT_EQ(app->viewport.displayed().count, 100);
}

}  // namespace
}  // namespace motes::test
