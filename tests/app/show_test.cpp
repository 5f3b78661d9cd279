#include "app/application/show.hpp"

#include <set>

#include "embedded/fixtures.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

// A machine on which a frame takes `fixed_ms` and a part that grows with the count. Returns the changes of
// count.
int search(CountSearch& searching, std::int64_t& count, double fixed_ms, double count_for_1_ms,
           const CountSearch::Terms& terms, int rounds) {
  int changes = 0;
  for (int round = 0; round < rounds; ++round) {
    const double ms = fixed_ms + std::pow(static_cast<double>(count) / count_for_1_ms, terms.cost_exponent);
    const double rate = std::min(60.0, 1000 / ms);
    const std::int64_t next = searching.next(count, {rate, rate * ms / 1000}, terms);
    changes += next != std::exchange(count, next) ? 1 : 0;
  }
  return changes;
}

TEST(CountSearch, FindsTheMostThatKeepsUpFromAboveAndBelowAndStaysThere) {
  for (const auto& [exponent, restarts] : {std::pair{1.0, false}, {2.0, true}, {4.0 / 3, true}}) {
    for (std::int64_t count : {1'000, 900'000'000}) {
      CountSearch searching;
      const CountSearch::Terms terms{exponent, restarts, 1'000'000'000};
      search(searching, count, 3, 1e6, terms, 40);
      const double share =
          static_cast<double>(searching.held()) / (1e6 * std::pow(1000.0 / 60 - 3, 1 / exponent));
      EXPECT_GT(share, 0.78) << exponent;
      EXPECT_LT(share, 1.07) << exponent;
      EXPECT_EQ(search(searching, count, 3, 1e6, terms, 100), 0);
      EXPECT_EQ(searching.target(), 60);
    }
  }
}

TEST(CountSearch, StopsAtMemoryAndSaysWhenSixtyIsOutOfReach) {
  CountSearch roomy;
  std::int64_t count = 1000;
  search(roomy, count, 1, 1e9, {1, false, 5'000'000}, 60);
  EXPECT_LE(count, 5'000'000);
  EXPECT_GT(count, 4'800'000);

  CountSearch slow;
  search(slow, count, 24, 1e4, {1, false, 5'000'000}, 80);
  EXPECT_EQ(slow.target(), 30);
  EXPECT_NEAR(static_cast<double>(slow.held()), 80'000, 25'000);
}

TEST(SettingsFiles, OfFormat1OpenWholeAndSurviveSaving) {
  const Scratch scratch;
  write_file(scratch / "settings.json", bytes_of(embedded::fixtures(), "settings-format-1.json"));
  SettingsFile file(scratch.folder());
  EXPECT_EQ(file.problem, "");
  EXPECT_EQ(file.settings, (Settings{{1400, 900}, 1.25F, false, true, true, true, true, true, false}));
  file.settings.window.width = 640;
  file.save();
  EXPECT_EQ(SettingsFile(scratch.folder()).settings, file.settings);
}

TEST(SettingsFiles, NeverStopAStart) {
  const Scratch scratch;
  for (const std::string& damaged :
       {std::string(), std::string(R"({"format": 1, "wid)"), std::string("[1]"), std::string(4000, '['),
        std::string("\xFF\xFE\0", 3), std::string(R"({"ui_scale": 1e99, "width": -4, "vsync": "no"})")}) {
    write_file(scratch / "settings.json", damaged);
    const SettingsFile file(scratch.folder());
    EXPECT_EQ(file.settings, Settings{});
    EXPECT_TRUE(contains(file.problem, "settings.json"));
  }
  write_file(scratch / "settings.json", R"({"format": 2})");
  SettingsFile newer(scratch.folder());
  EXPECT_TRUE(contains(newer.problem, "newer"));
  newer.save();
  EXPECT_EQ(read_file(scratch / "settings.json"), R"({"format": 2})");

  SettingsFile unwritable(scratch / "settings.json");
  unwritable.save();
  EXPECT_TRUE(contains(unwritable.problem, "not saved"));
}

TEST(Cameras, GlideAndSendRaysThroughWhatTheyProject) {
  Camera camera;
  camera.set_home({.target = {1, 2, 3}, .distance = 5, .yaw_degrees = 30});
  camera.set_shift(-0.1);
  camera.zoom(4);
  camera.glide(0.03);
  const double on_the_way = camera.distance();
  camera.glide(10);
  EXPECT_LT(on_the_way, 5);
  EXPECT_GT(on_the_way, camera.distance());

  const Ray ray = camera.ray_through(0.2, 0.9, 1.5);
  const glm::vec4 clip = camera.view_projection(1.5) * glm::vec4(to_glm(ray.origin + ray.direction * 3), 1);
  EXPECT_NEAR(clip.x / clip.w, -0.6, 1e-5);
  EXPECT_NEAR(clip.y / clip.w, -0.8, 1e-5);
}

class Shows : public testing::Test {
 protected:
  FrameLoop* start(const SimulationConfig& config, Timing timing) {
    try {
      surface_ = std::make_unique<Offscreen>(gl::Size{160, 120}, 0);
    } catch (const gl::Error&) {
      return nullptr;
    }
    const Capabilities capabilities = Capabilities::probe(detect_machine({}, false), surface_->info(), 0, {});
    return &loop_.emplace(capabilities, *surface_, config, timing);
  }

 private:
  std::unique_ptr<Offscreen> surface_;
  std::optional<FrameLoop> loop_;
};

#define START_OR_SKIP(loop, ...)              \
  FrameLoop* const loop = start(__VA_ARGS__); \
  if ((loop) == nullptr) GTEST_SKIP() << "no OpenGL"

TEST_F(Shows, AKioskToursEverySceneYieldsToInputAndResumesAfterAMinute) {
  START_OR_SKIP(loop, scene_config("tidal", 100, Backend::cpu), Timing::live);
  Settings settings;
  Show show(*loop, settings, true);
  std::set<std::string> scenes;
  std::set<Backend> backends;
  for (int second = 0; second < 240; ++second) {
    show.tour.update(1000.0 * second);
    scenes.insert(loop->wanted().scene->name());
    backends.insert(loop->wanted().execution.backend);
    ASSERT_FALSE(show.tour.caption().empty());
  }
  EXPECT_EQ(std::ssize(scenes), std::ranges::count(builtin_scenes(), false, &Scene::has_fixed_count));
  EXPECT_EQ(backends.size(), 2U);
  show.tour.note_input(240'000);
  show.tour.update(299'000);
  EXPECT_FALSE(show.tour.running() || show.holder.on());
  show.tour.update(300'000);
  EXPECT_TRUE(show.tour.running());
}

TEST_F(Shows, FollowAParticleAndReadItsForce) {
  // A light body circles a heavy one at distance 2.
  const auto config = bodies_config({{{0, 0, 0}, {0, 0, 0}, 8}, {{2, 0, 0}, {0, 2, 0}, 1e-3}}, Backend::cpu,
                                    Precision::f64, {"dt=0.001"});
  START_OR_SKIP(loop, config, Timing::recorded);
  loop->frame();
  Viewer& viewer = loop->viewer();
  viewer.pick({config.scene->physics.units.to_internal({{2, 0, 9}, {}, 0}).position, {0, 0, -1}});
  for (int frame = 0; frame < 30; ++frame) loop->frame();
  const FollowedParticle followed = viewer.followed().value();
  EXPECT_EQ(followed.id, 1);
  EXPECT_NEAR(followed.body.position.y, 2 * std::sin(loop->simulation().time()), 1e-4);
  EXPECT_LT(length(followed.force.value() + followed.body.position * 1e-3), 3e-6);
  const glm::vec4 clip = viewer.camera.view_projection(1) * glm::vec4(to_glm(followed.place), 1);
  EXPECT_NEAR(std::hypot(clip.x, clip.y) / clip.w, 0, 1e-5);

  viewer.frame_all();
  loop->frame();
  EXPECT_FALSE(viewer.followed());
  EXPECT_NEAR(viewer.camera.distance() * config.scene->physics.units.length, 3, 0.1);
}

TEST_F(Shows, ScaleTimeWithoutChangingTheParameters) {
  const SimulationConfig config = scene_config("dam-break", 33, Backend::cpu);
  START_OR_SKIP(loop, config, Timing::recorded);
  for (const double scale : {0.1, 1.0, 2.5}) {
    const double before = loop->displayed().time;
    loop->viewer().view.time_scale = scale;
    loop->frame();
    EXPECT_NEAR(loop->displayed().time - before, scale * config.parameters["dt"], 1e-12);
    EXPECT_TRUE(loop->running().parameters == config.parameters);
  }
}

TEST_F(Shows, StartALiveSceneAgainWhenItHasPlayedOut) {
  const SimulationConfig config = scene_config("lattice", 33, Backend::cpu, Precision::f32, {"dt=0.1"});
  START_OR_SKIP(loop, config, Timing::live);
  loop->set_fixed_steps(true);
  double latest = 0;
  for (int states = 0; states < 60; latest = std::max(latest, loop->displayed().time))
    states += loop->frame().new_state ? 1 : 0;
  EXPECT_NEAR(latest, config.scene->view.restart_after, 0.11);
  EXPECT_NEAR(loop->displayed().time, 6 - latest, 1e-6);
}

}  // namespace
}  // namespace motes::test
