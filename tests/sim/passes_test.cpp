#include <algorithm>
#include <set>

#include "tests/support/fixtures.hpp"
#include "tests/support/precision.hpp"

#include "sim/models/field/setup.hpp"
#include "sim/models/gravity/setup.hpp"
#include "sim/solids/container.hpp"

namespace motes::test {
namespace {

using Passes = OnEachBackend;
ON_EACH_BACKEND(Passes);

constexpr std::array one_of_each_model{"tidal", "plummer", "galaxies", "ball-pit", "dam-break"};

Ray downwards_through(const Vec3d& point) {
  return {point + Vec3d{0, 0, 100}, {0, 0, -1}};
}

// Keeps the vertices in the stepping processor's memory, and reads them when asked.
class VertexBuffer final : public VertexSink {
 public:
  VertexRanges open(const StepContext& context) override {
    buffer_.fit(context.state.space(),
                static_cast<std::size_t>(context.state.capacity()) * sizeof(ParticleVertex));
    range_ = {0, context.state.count, buffer_.data<ParticleVertex>()};
    return {&range_, 1};
  }
  void close(const StepContext& /*context*/) override {}

  [[nodiscard]] std::vector<ParticleVertex> read() const {
    std::vector<ParticleVertex> vertices(static_cast<std::size_t>(range_.count));
    buffer_.read(vertices);
    return vertices;
  }

 private:
  Buffer buffer_;
  VertexRange range_;
};

// After two steps, in the state's order.
std::vector<double> shades(const SimulationConfig& config, Colouring colouring) {
  Simulation simulation(config);
  simulation.set_user_input({colouring, {}});
  VertexBuffer vertices;
  EXPECT_TRUE(simulation.step() && simulation.step(&vertices));
  std::vector<double> all;
  std::ranges::transform(vertices.read(), std::back_inserter(all), [](const ParticleVertex& vertex) {
    return vertex.packed_colour - std::floor(vertex.packed_colour);
  });
  return all;
}

std::size_t category_count_in(const std::vector<double>& all) {
  std::set<long> seen;
  for (const double shade : all) seen.insert(std::lround(shade * (category_count - 1)));
  return seen.size();
}

TEST_P(Passes, TheMouseForceAttractsRepelsAndStirsInEveryModelAsOnTheCpu) {
  for (const char* scene : one_of_each_model) {
    const auto after = [&](Backend backend, const MouseForce& mouse_force) {
      Simulation simulation(scene_config(scene, 1025, backend, best_precision(GetParam())));
      simulation.set_user_input({Colouring::scene, mouse_force});
      advance(simulation, 1);
      return simulation.bodies();
    };
    const std::vector<Body> unforced = after(GetParam(), {});
    const Vec3d middle = unforced[500].position;
    for (const auto action :
         {MouseForce::Action::attract, MouseForce::Action::repel, MouseForce::Action::stir}) {
      const MouseForce mouse_force{action, downwards_through(middle), 0.5};
      const std::vector<Body> forced = after(GetParam(), mouse_force);
      EXPECT_LT(relative_error(forced, after(Backend::cpu_scalar, mouse_force)),
                tolerance_on(GetParam(), 1e-11, 1e-3))
          << scene;
      double outwards = 0;
      double around = 0;
      for (std::size_t i = 0; i < forced.size(); ++i) {
        const Vec3d across{forced[i].position.x - middle.x, forced[i].position.y - middle.y, 0};
        const Vec3d kick = forced[i].velocity - unforced[i].velocity;
        ASSERT_TRUE(length(across) < 0.5 || length(kick) == 0);
        outwards += dot(kick, across);
        around += cross(across, kick).z;
      }
      if (action == MouseForce::Action::stir) {
        EXPECT_GT(around, 0) << scene;
      } else {
        EXPECT_GT(action == MouseForce::Action::repel ? outwards : -outwards, 0) << scene;
      }
    }
  }
}

TEST_P(Passes, PicksAParticleAndFindsItAgainAfterSorting) {
  for (const char* scene : one_of_each_model) {
    for (const std::int64_t count : {1, 33, 1025}) {
      Simulation simulation(scene_config(scene, count, GetParam()));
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

TEST_P(Passes, SumTheSameTotalsAsTheBodiesGive) {
  for (const auto& [scene, count] :
       {std::pair{"tidal", 140'001}, {"plummer", 33}, {"ball-pit", 1025}, {"dam-break", 1}}) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      if (precision > best_precision(GetParam())) continue;
      Simulation simulation(scene_config(scene, count, GetParam(), precision));
      advance(simulation, 2);
      Totals expected;
      expected.add(simulation.bodies());
      const Totals totals = simulation.totals();
      EXPECT_NEAR(totals.mass() / expected.mass(), 1, 1e-12) << scene;
      EXPECT_NEAR(totals.kinetic_energy() / expected.kinetic_energy(), 1, 1e-12) << scene;
      EXPECT_LT(length(totals.centre_of_mass() - expected.centre_of_mass()), 1e-12) << scene;
    }
  }
}

TEST_P(Passes, ColoursBySpeedAgeGroupAndDensity) {
  const SimulationConfig tidal = scene_config("tidal", 1025, GetParam());
  const std::vector<Body> bodies = bodies_after(tidal, 2);
  const std::vector<double> by_speed = shades(tidal, Colouring::speed);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double squared = dot(bodies[i].velocity, bodies[i].velocity);
    ASSERT_NEAR(by_speed[i], squared / (squared + std::pow(tidal.scene->view.look.typical_speed(), 2)), 0.003);
  }
  EXPECT_NEAR(static_cast<double>(
                  std::ranges::count_if(shades(scene_config("fountain", 1025, GetParam()), Colouring::age),
                                        [](double age) { return age < 0.25; })),
              256, 4);
  EXPECT_EQ(category_count_in(shades(tidal, Colouring::group)),
            tidal.scene->physics.setup.as<field::Setup>().sources.size());

  SimulationConfig galaxies = scene_config("galaxies", 1025, GetParam());
  auto far_apart = std::make_shared<Scene>(*galaxies.scene);
  for (Source<double>& source : far_apart->physics.setup.edit<gravity::Setup>().sources)
    source.centre = source.centre * 10.0;
  galaxies.scene = far_apart;
  const std::vector<Body> stars = bodies_after(galaxies, 2);
  const std::vector<double> by_galaxy = shades(galaxies, Colouring::group);
  for (std::size_t i = 0; i < stars.size(); i += 2)
    ASSERT_EQ(by_galaxy[i] > 0.25, stars[i].position.x > 0) << i;

  // Of a lattice's 1,000 spheres, the 512 inside have six neighbours.
  const auto inside = [](double shade) { return std::abs(shade - 0.5) < 0.01; };
  EXPECT_EQ(
      std::ranges::count_if(shades(scene_config("lattice", 1000, GetParam()), Colouring::density), inside),
      512);
}

TEST_P(Passes, ColoursByBlockWarpAndThread) {
  for (const char* scene : {"tidal", "dam-break"}) {
    const SimulationConfig config = scene_config(scene, 60'000, GetParam());
    const std::vector<double> by_block = shades(config, Colouring::block);
    if (GetParam() == Backend::gpu) {
      const std::vector<double> by_warp = shades(config, Colouring::warp);
      for (std::size_t i = 1; i < 2000; ++i) {
        ASSERT_EQ(std::abs(by_block[i] - by_block[i - 1]) > 0.01,
                  i % (config.model().has_cells ? 128 : 256) == 0);
        ASSERT_EQ(std::abs(by_warp[i] - by_warp[i - 1]) > 0.01, i % 32 == 0);
      }
    } else if (GetParam()->is_gpu) {
      EXPECT_EQ(category_count_in(by_block), category_count);
      EXPECT_EQ(category_count_in(shades(config, Colouring::warp)), category_count);
    } else if (GetParam() == Backend::cpu_scalar ||
               !config.scene->physics.setup.is<Container>()) {  // the cell list schedules dynamically
      EXPECT_EQ(category_count_in(by_block), config.execution.stepping_threads());
    }
  }
  if (GetParam() == Backend::gpu) {
    EXPECT_EQ(category_count_in(shades(scene_config("galaxies", 5000, Backend::gpu), Colouring::warp)),
              category_count);
  }
}

TEST_P(Passes, OutlinesCellsThatHoldEveryBody) {
  Simulation simulation(scene_config("galaxies", 5000, GetParam()));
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

TEST(Scenes, AllRestartOrReEmit) {
  for (const ScenePointer& scene : builtin_scenes()) {
    EXPECT_TRUE(scene->view.restart_after > 0 || scene->physics.parameters["lifetime"] > 0) << scene->name();
    // Few enough steps that float32 keeps its precision.
    EXPECT_LT(scene->view.restart_after / scene->physics.parameters["dt"], 1e6) << scene->name();
  }
}

}  // namespace
}  // namespace motes::test
