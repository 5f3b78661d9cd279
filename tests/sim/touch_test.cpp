#include <algorithm>
#include <set>

#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

using Touching = OnEachBackend;
ON_EACH_BACKEND(Touching);

constexpr std::array one_of_each_model{"tidal", "plummer", "galaxies", "ball-pit", "dam-break"};

Ray downwards_through(const Vec3d& point) {
  return {point + Vec3d{0, 0, 100}, {0, 0, -1}};
}

// Keeps the records in the stepping processor's memory, and reads them when asked.
class Records final : public RecordSink {
 public:
  RecordRanges open(const StepContext& context) override {
    buffer_.fit(context.state.space(), static_cast<std::size_t>(context.state.capacity()) * sizeof(DrawRecord));
    range_ = {0, context.state.count, buffer_.data<DrawRecord>()};
    return {&range_, 1};
  }
  void close(const StepContext& /*context*/) override {}

  [[nodiscard]] std::vector<DrawRecord> read() const {
    std::vector<DrawRecord> records(static_cast<std::size_t>(range_.count));
    copy_bytes(records.data(), Space::pageable, buffer_.data(), buffer_.space(),
               records.size() * sizeof(DrawRecord));
    return records;
  }

 private:
  Buffer buffer_;
  RecordRange range_;
};

// After two steps, in the state's order.
std::vector<double> shades(const Setup& setup, Paint paint) {
  Simulation simulation(setup);
  simulation.steer({paint, {}});
  Records records;
  EXPECT_TRUE(simulation.step() && simulation.step(&records));
  std::vector<double> all;
  std::ranges::transform(records.read(), std::back_inserter(all),
                         [](const DrawRecord& record) { return record.tone - std::floor(record.tone); });
  return all;
}

std::size_t kinds(const std::vector<double>& all) {
  std::set<long> seen;
  for (const double shade : all) seen.insert(std::lround(shade * (category_count - 1)));
  return seen.size();
}

TEST_P(Touching, TheHandAttractsRepelsAndStirsInEveryModelAsOnTheCpu) {
  for (const char* scene : one_of_each_model) {
    const auto after = [&](Backend backend, const Hand& hand) {
      Simulation simulation(scene_setup(scene, 1025, backend, Precision::f64));
      simulation.steer({Paint::scene, hand});
      advance(simulation, 1);
      return simulation.bodies();
    };
    const std::vector<Body> untouched = after(GetParam(), {});
    const Vec3d middle = untouched[500].position;
    for (const auto action : {Hand::Action::attract, Hand::Action::repel, Hand::Action::stir}) {
      const Hand hand{action, downwards_through(middle), 0.5};
      const std::vector<Body> touched = after(GetParam(), hand);
      EXPECT_LT(relative_error(touched, after(Backend::cpu_scalar, hand)), 1e-11) << scene;
      double outwards = 0;
      double around = 0;
      for (std::size_t i = 0; i < touched.size(); ++i) {
        const Vec3d across{touched[i].position.x - middle.x, touched[i].position.y - middle.y, 0};
        const Vec3d kick = touched[i].velocity - untouched[i].velocity;
        ASSERT_TRUE(length(across) < 0.5 || length(kick) == 0);
        outwards += dot(kick, across);
        around += cross(across, kick).z;
      }
      if (action == Hand::Action::stir) {
        EXPECT_GT(around, 0) << scene;
      } else {
        EXPECT_GT(action == Hand::Action::repel ? outwards : -outwards, 0) << scene;
      }
    }
  }
}

TEST_P(Touching, PicksAParticleAndFindsItAgainAfterSorting) {
  for (const char* scene : one_of_each_model) {
    for (const std::int64_t count : {1, 33, 1025}) {
      Simulation simulation(scene_setup(scene, count, GetParam()));
      advance(simulation, 3);
      const std::vector<Body> bodies = simulation.bodies();
      const auto top = std::ranges::max_element(bodies, {}, [](const Body& body) { return body.position.z; });
      const std::int64_t id = simulation.pick(downwards_through(top->position)).value();
      EXPECT_EQ(id, top - bodies.begin()) << scene << count;
      advance(simulation, 20);
      EXPECT_EQ(relative_error({simulation.particle(id)}, {simulation.bodies()[id]}), 0) << scene;
      EXPECT_FALSE(simulation.pick({{0, 0, 1e4}, {0, 0, 1}}));
    }
  }
}

TEST_P(Touching, ColoursBySpeedAgeGroupAndDensity) {
  const motes::Setup tidal = scene_setup("tidal", 1025, GetParam());
  const std::vector<Body> bodies = bodies_after(tidal, 2);
  const std::vector<double> by_speed = shades(tidal, Paint::speed);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double squared = dot(bodies[i].velocity, bodies[i].velocity);
    ASSERT_NEAR(by_speed[i], squared / (squared + std::pow(tidal.scene->look.typical_speed(), 2)), 0.003);
  }
  EXPECT_NEAR(static_cast<double>(
                  std::ranges::count_if(shades(tidal, Paint::age), [](double age) { return age < 0.25; })),
              256, 4);
  EXPECT_EQ(kinds(shades(tidal, Paint::group)), tidal.scene->sources.size());

  const motes::Setup galaxies = scene_setup("galaxies", 1025, GetParam());
  const std::vector<Body> stars = bodies_after(galaxies, 2);
  const std::vector<double> by_galaxy = shades(galaxies, Paint::group);
  for (std::size_t i = 0; i < stars.size(); i += 2)
    ASSERT_EQ(by_galaxy[i] > 0.25, stars[i].position.x > 0) << i;

  // Of a lattice's 1,000 spheres, the 512 inside have six neighbours.
  const auto inside = [](double shade) { return std::abs(shade - 0.5) < 0.01; };
  EXPECT_EQ(std::ranges::count_if(shades(scene_setup("lattice", 1000, GetParam()), Paint::density), inside),
            512);
}

TEST_P(Touching, ColoursByWhoComputed) {
  for (const char* scene : {"tidal", "dam-break"}) {
    const motes::Setup setup = scene_setup(scene, 60'000, GetParam());
    const std::vector<double> by_block = shades(setup, Paint::block);
    if (GetParam() == Backend::gpu) {
      const std::vector<double> by_warp = shades(setup, Paint::warp);
      for (std::size_t i = 1; i < 2000; ++i) {
        ASSERT_EQ(std::abs(by_block[i] - by_block[i - 1]) > 0.01, i % 256 == 0);
        ASSERT_EQ(std::abs(by_warp[i] - by_warp[i - 1]) > 0.01, i % 32 == 0);
      }
    } else if (GetParam() == Backend::cpu_scalar ||
               !setup.scene->container) {  // elsewhere threads take what they can
      EXPECT_EQ(kinds(by_block), setup.path.stepping_threads());
    }
  }
  if (GetParam() == Backend::gpu) {
    EXPECT_EQ(kinds(shades(scene_setup("galaxies", 5000, Backend::gpu), Paint::warp)), category_count);
  }
}

TEST_P(Touching, OutlinesCellsThatHoldEveryBody) {
  Simulation simulation(scene_setup("galaxies", 5000, GetParam()));
  advance(simulation, 1);
  const Outline outline = simulation.outline();
  ASSERT_GT(outline.size(), 24U * 50);
  for (const Body& body : simulation.bodies()) {
    int holding = 0;
    for (std::size_t box = 0; box < outline.size(); box += 24) {
      const Vec3<float> inside = lesser_each(cast<float>(body.position) - outline[box],
                                             outline[box + 23] - cast<float>(body.position));
      holding += std::min({inside.x, inside.y, inside.z}) >= 0 ? 1 : 0;
    }
    ASSERT_EQ(holding, 1);
  }
}

TEST(Scenes, AllRenewThemselves) {
  for (const ScenePointer& scene : builtin_scenes()) {
    EXPECT_TRUE(scene->restart_after > 0 || scene->parameters["lifetime"] > 0) << scene->name;
    // So few steps leave a float32 state its digits.
    EXPECT_LT(scene->restart_after / scene->parameters["dt"], 1e6) << scene->name;
  }
}

}  // namespace
}  // namespace motes::test
