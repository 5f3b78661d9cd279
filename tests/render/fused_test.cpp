#include <glm/geometric.hpp>

#include "app/application/application.hpp"
#include "app/lab/measurement.hpp"
#include "app/viewport/probe.hpp"
#include "app/viewport/vertex_transfer.hpp"
#include "render/capture/png.hpp"
#include "render/gl/offscreen.hpp"
#include "render/points/draw_params.hpp"
#include "render/points/featured_bodies.hpp"
#include "sim/io/file.hpp"
#include "sim/models/field/setup.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/images.hpp"

namespace motes::test {
namespace {

class Fusion : public testing::Test {
 protected:
  static constexpr gl::Size size{320, 240};

  void SetUp() override {
    try {
      surface = std::make_unique<HeadlessSurface>(size, 0);
    } catch (const gl::Error& error) {
      SKIP_GPU_TEST(std::string("there is no OpenGL: ") + error.what());
    }
    capabilities = probe_capabilities(Machine::detect({}), surface->info(), 0, {});
    if (!capabilities.features.compute_shaders) SKIP_GPU_TEST("there are no compute shaders");
  }

  // The summed difference between two ways' HDR images, over the light in the shader's. Without a GPU the fused
  // kernel's splatting code runs on the host.
  double error_against_shader(const SimulationConfig& config) {
    VertexBuffers buffers(surface->info());
    VertexTransfer transfer(&buffers, false);
    transfer.reserve(config, 0);
    Simulation simulation(config);
    advance(simulation, 3);  // the first particle has only just begun to fade in
    simulation.pack(transfer);
    Camera camera;
    camera.set_home(config.scene->view.viewpoint);
    DrawParams params = make_draw_params(buffers.displayed(), camera, size, {}, config.count);
    params.vertices = &buffers;
    place_globes(buffers.displayed(), {}, size, params);
    const gl::Target target(size, gl::Format::rgba32f);
    SplatPass().draw(params, target);
    std::vector<glm::vec4> drawn(size.pixels());
    target.read(&drawn.front().r, 4);

    std::vector<ParticleVertex> vertices(config.count);
    const gl::Buffer copy;
    buffers.copy_to(copy, config.count, gl::Usage::stream_read);
    copy.read(std::as_writable_bytes(std::span(vertices)));
    const SplatView view = make_fused_view(buffers.displayed(), camera, size, 4.0 / 3, SumRoute::interop).splat;
    std::vector<float> sums(view.sum_count());
    const auto add = [&](std::uint32_t index, std::uint32_t amount) {
      sums.at(index) += static_cast<float>(amount);
    };
    for (std::int64_t i = 0; i < config.count; ++i)
      glsl::Splatter<decltype(add)>{view, add}.splat(i, vertices[i]);
    double error = 0;
    double light = 0;
    for (std::size_t pixel = 0; pixel < drawn.size(); ++pixel) {
      glm::vec4 own(0, 0, 0, sums[4 * drawn.size() + pixel] * params.dust);
      for (std::size_t k = 0; k < 4; ++k)
        own += glm::vec4(params.palette.at(k), 0) * sums[k * drawn.size() + pixel];
      error += glm::length(own * (params.intensity / view.weight) - drawn[pixel]);
      light += glm::length(drawn[pixel]);
    }
    return error / light;
  }

  // Orange and blue particles that stand still.
  static SimulationConfig coloured_bodies(std::size_t count, Backend backend) {
    auto scene = std::make_shared<Scene>(*scene_config("fountain", 1, backend).scene);
    scene->physics.parameters = scene->model().parameters;
    scene->physics.setup.edit<field::Setup>().sources.clear();
    for (std::size_t i = 0; i < count; ++i) {
      const auto angle = static_cast<double>(i);
      scene->physics.bodies.push_back({{std::cos(angle), 0, std::sin(0.37 * angle)}, {0, 0, 0}, 1});
      scene->view.colours.push_back(std::cos(angle) < 0 ? 0xFF8000 : 0x2040FF);
    }
    scene->view.viewpoint = {.distance = 4, .pitch_degrees = 0};
    return make_config(scene, 0, execution_of(backend));
  }

  std::unique_ptr<HeadlessSurface> surface;
  Capabilities capabilities;
};

TEST_F(Fusion, SplatsAsTheShaderDoes) {
  // The largest count is past that at which splats stop being bilinear.
  for (const std::int64_t count : {1, 33, 1025, 160'001}) {
    for (const char* scene : {"tidal", "fountain"})
      EXPECT_LT(error_against_shader(scene_config(scene, count, Backend::cpu, Precision::f32, {"history=0.1"})),
                2e-3)
          << scene << count;
  }
  EXPECT_LT(error_against_shader(scene_config("rings", 20'001, Backend::cpu, Precision::f32, {"history=0"})),
            2e-3);
  EXPECT_LT(error_against_shader(coloured_bodies(1025, Backend::cpu)), 2e-3);
}

TEST_F(Fusion, GivesWayWhereItCannotWork) {
  const ExecutionConfig fused = execution_of(Backend::gpu, Transfer::fused);
  const auto nearest = [&](const char* model) {
    return capabilities.nearest_supported(fused, *builtin_models().find(model)).transfer;
  };
  capabilities.no_interop.reset();
  EXPECT_EQ(nearest("field"), Transfer::fused);
  EXPECT_EQ(nearest("tree"), Transfer::interop);
  capabilities.features.compute_shaders = false;
  EXPECT_EQ(nearest("field"), Transfer::interop);
  capabilities.no_interop = Limitation{"there is none", ""};
  EXPECT_EQ(nearest("field"), Transfer::pinned);
}

TEST_F(Fusion, MakesEveryCaseOfASweepSplat) {
  const Case on_cpu{execution_of(Backend::cpu), Precision::f32, ""};
  SweepPlan plan;
  plan.cases = {on_cpu};
  EXPECT_EQ(plan.label(on_cpu), "cpu");
  plan.cases.push_back({execution_of(Backend::gpu, Transfer::fused), Precision::f32, ""});
  EXPECT_EQ(plan.label(on_cpu), "cpu + splat");
  EXPECT_EQ(plan.label(plan.cases.back()), "gpu fused");

  for (const bool splats : {false, true}) {
    Measurement measurement(capabilities, on_cpu, scene_config("tidal", 1025, Backend::cpu), 1, nullptr,
                            splats);
    while (!measurement.advance(HUGE_VAL)) {
    }
    EXPECT_EQ(measurement.point().stages.contains(Stage::draw), splats);
  }
}

class FusionOnGpu : public Fusion {
 protected:
  using Script = std::function<void(Application&)>;

  void SetUp() override {
    SKIP_WITHOUT_GPU();
    Fusion::SetUp();
    if (!IsSkipped() && capabilities.no_interop)
      SKIP_GPU_TEST("there is no interop: " + capabilities.no_interop->cause);
  }

  static void play(Application& app, int frames = 4) {
    for (int k = 0; k < frames; ++k) app.tick();
  }

  // The camera is held still, since a fused kernel's camera follows the subject one frame later.
  Image picture(SimulationConfig config, Transfer mode, const Script& script, const ViewOptions& view = {}) {
    config.execution.transfer = mode;
    Application app(capabilities, *surface, config, {.timing = Timing::recorded, .view = view, .files = files});
    app.viewport.controls.show(config.scene);
    app.viewport.controls.framing.release();
    script(app);
    const bool splatted = mode == Transfer::fused && app.viewport.displayed().count > max_sprites;
    EXPECT_EQ(app.viewport.displayed().fused.has_value(), splatted);
    return surface->read();
  }

  double difference(
      const SimulationConfig& config, const Script& script = [](Application& app) { play(app); },
      const ViewOptions& view = {}) {
    const Image unfused = picture(config, Transfer::interop, script, view);
    EXPECT_GT(mean_level(unfused), 0);
    return mean_difference(picture(config, Transfer::fused, script, view), unfused);
  }

  static constexpr double rounding = 0.01;  // of a level, on average
  const SimulationConfig tidal = scene_config("tidal", 300'001, Backend::gpu);
  FileAccess files;
};

TEST_F(FusionOnGpu, MatchesInteropInEveryScene) {
  for (const char* scene : {"tidal", "fountain", "attractor", "rings"}) {
    for (const std::int64_t count : {1, 33, 1025, 100'001, 3'000'001})
      EXPECT_LT(difference(scene_config(scene, count, Backend::gpu)), rounding) << scene << count;
  }
  EXPECT_LT(difference(scene_config("tidal", 300'001, Backend::gpu, Precision::f64)), rounding);
  EXPECT_LT(difference(coloured_bodies(100'001, Backend::gpu)), rounding);
}

TEST_F(FusionOnGpu, MatchesInteropInEveryColouring) {
  const Script script = [](Application& app) { play(app); };
  for (const Colouring colouring : available_colourings(tidal))
    EXPECT_LT(difference(tidal, script, {.colouring = colouring, .style = {}}), rounding) << name_of(colouring);
  EXPECT_LT(difference(tidal, script, {.style = {.trails = true}}), rounding);
}

TEST_F(FusionOnGpu, MatchesInteropPausedAndZoomed) {
  for (const double notches : {-25.0, 10.0}) {
    const auto script = [&](Application& app) {
      play(app);
      app.runner.set_paused(true);
      play(app, 2);
      app.viewport.controls.zoom(notches);
      app.viewport.controls.orbit(0.1, 0.05);
      play(app, 1);
    };
    EXPECT_LT(difference(tidal, script), rounding) << notches;
  }
}

TEST_F(FusionOnGpu, MatchesInteropInARecordingOfAnotherSize) {
  const Scratch scratch;
  files = FileAccess({scratch.folder()});
  const auto script = [](Application& app) {
    play(app);
    app.recording.start({.format = Recording::Format::png, .size = {500, 200}});
    play(app);
  };
  EXPECT_LT(difference(tidal, script), rounding);
  const Image unfused = decode_png(read_file(scratch / "motes-0001.png"));
  ASSERT_EQ(unfused.size, (gl::Size{500, 200}));
  EXPECT_GT(mean_level(unfused), 1);
  EXPECT_LT(mean_difference(decode_png(read_file(scratch / "motes-0002.png")), unfused), rounding);
}

TEST_F(FusionOnGpu, RacesAgainstInteropFromTheSamePicture) {
  Application app(capabilities, *surface, tidal, {.timing = Timing::recorded});
  app.warm_up(1);
  app.split_screen.start({tidal.execution, execution_of(Backend::gpu, Transfer::fused)});
  app.runner.set_paused(true);
  play(app);
  ASSERT_NE(app.split_screen.race(), nullptr);
  EXPECT_TRUE(app.split_screen.side(1).displayed().fused);
  const Image both = surface->read();
  std::array<Image, 2> halves;
  for (std::size_t k = 0; k < both.pixels.size(); ++k)
    halves.at(k / (3 * size.width / 2) % 2).pixels.push_back(both.pixels[k]);
  EXPECT_GT(mean_level(halves[0]), 1);
  EXPECT_LT(mean_difference(halves[0], halves[1]), rounding);
}

TEST_F(FusionOnGpu, SurvivesChangesOfCountModeAndScene) {
  const auto script = [&](Application& app) {
    const SimulationConfig wanted = app.runner.requested();
    for (const auto& [count, mode] : {std::pair{300'001, wanted.execution.transfer},
                                      {1025, wanted.execution.transfer},
                                      {2'000'001, wanted.execution.transfer},
                                      {400'001, Transfer::pinned},
                                      {400'001, wanted.execution.transfer},
                                      {400'001, Transfer::interop},
                                      {500'001, wanted.execution.transfer}}) {
      SimulationConfig config = wanted;
      config.count = count;
      config.execution.transfer = mode;
      app.runner.request(config);
      play(app, 2);
    }
    SimulationConfig gravity = scene_config("plummer", 1025, Backend::gpu);
    gravity.execution = wanted.execution;
    app.runner.request(gravity);
    play(app, 2);
    EXPECT_TRUE(app.runner.running().execution.uses(Transfer::interop));
    app.runner.request(wanted);
    play(app, 1);
    app.viewport.controls.reset_camera();
    app.viewport.controls.framing.release();
    app.viewport.forget_last_picture();
    play(app, 2);
  };
  EXPECT_LT(difference(tidal, script), rounding);
}

TEST_F(FusionOnGpu, StepsAsTheIntegratorDoesAndKeepsNoVertices) {
  SimulationConfig config = tidal;
  config.execution.transfer = Transfer::fused;
  Application app(capabilities, *surface, config, {.timing = Timing::recorded});
  play(app, 20);
  EXPECT_LT(relative_error(app.runner.simulation().bodies(),
                           bodies_after(scene_config("tidal", tidal.count, Backend::gpu), 20)),
            1e-5);
  EXPECT_LT(app.runner.memory().device, 25.0 * static_cast<double>(config.count));
  EXPECT_STREQ(app.viewport.renderer().technique(), "fused splats");
}

}  // namespace
}  // namespace motes::test
