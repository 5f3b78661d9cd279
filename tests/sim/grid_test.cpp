#include <algorithm>

#include "sim/base/random.hpp"
#include "sim/models/container/grid/fill.hpp"
#include "sim/models/container/grid/params.hpp"
#include "sim/solids/container.hpp"
#include "tests/support/containers.hpp"
#include "tests/support/precision.hpp"
#include "tests/support/software.hpp"

namespace motes::test {
namespace {

using Grid = OnEachBackend;
ON_EACH_BACKEND(Grid);

using LongGrid = OnEachBackend;
ON_FAST_BACKENDS(LongGrid);

constexpr std::array contained_scenes{"ball-pit", "hourglass", "lattice", "dam-break", "wave-tank"};

// The number of ordered pairs, as the task "forces" reports it.
double pairs_found(Simulation& simulation) {
  EXPECT_TRUE(simulation.step());
  double pairs = 0;
  for (const Span& span : simulation.timeline().take())
    pairs += std::string_view(span.task.name) == "forces" ? span.task.work.interactions : 0;
  return pairs;
}

double pairs_within(const std::vector<Body>& bodies, double reach) {
  double pairs = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j)
      pairs += length(bodies[i].position - bodies[j].position) < reach ? 2 : 0;
  }
  return pairs;
}

TEST_P(Grid, FindsTheNeighboursThatBruteForceFinds) {
  for (const auto& [scene, reach] : {std::pair{"lattice", 1.1}, {"dam-break", 2.15}}) {
    for (const int count : {1, 33, 1025}) {
      for (const double spacing : {0.02, 0.15, 0.7}) {
        // Some lie outside the box, some at one point, and half in a clump.
        Random random(7, static_cast<std::uint64_t>(count), 0);
        std::vector<Body> bodies;
        for (int i = 0; i < count; ++i) {
          const Vec3d position = Vec3d{0.5, 0, 1} + random.bell3<double>() * (i % 2 == 0 ? 0.6 : spacing);
          bodies.push_back({i % 50 == 49 ? bodies[0].position : position, {0, 0, 0}, 1e-6});
        }
        const SimulationConfig config = edited(scene_config(scene, 0, GetParam(), best_precision(GetParam())),
                                               [&](Scene& changed, Container& container) {
                                                 changed.physics.bodies = bodies;
                                                 container.spacing = spacing;
                                               });
        Simulation simulation(config);
        const double found = pairs_found(simulation);
        const double rounding = tolerance_on(GetParam(), 0, 1e-6);
        EXPECT_GE(found, pairs_within(bodies, reach * spacing - rounding)) << scene << count << " " << spacing;
        EXPECT_LE(found, pairs_within(bodies, reach * spacing + rounding)) << scene << count << " " << spacing;
      }
    }
  }
}

// CUDA's search compares positions modulo a period, which must lose no neighbour where floats are coarse.
TEST_P(Grid, FindsEveryNeighbourFarFromTheOrigin) {
  constexpr double spacing = 0.05;
  const Vec3d offset{2000, -2000, 2000};
  Random random(11, 0, 0);
  std::vector<Body> bodies(1025);
  for (Body& body : bodies)
    body = {
        cast<double>(cast<float>(offset + Vec3d{0.5, 0, 1} + random.bell3<double>() * 0.2)), {0, 0, 0}, 1e-6};
  Simulation simulation(
      edited(scene_config("dam-break", 0, GetParam()), [&](Scene& changed, Container& container) {
        changed.physics.bodies = bodies;
        container.spacing = spacing;
        container.low += offset;
        container.high += offset;
        container.fill_low += offset;
        container.fill_high += offset;
      }));
  const double found = pairs_found(simulation);
  EXPECT_GE(found, pairs_within(bodies, 2.15 * spacing - 1e-6));
  EXPECT_LE(found, pairs_within(bodies, 2.15 * spacing + 1e-6));
}

// With so many, CUDA sorts in several launches, bins a step ahead, and gives each particle one thread.
TEST(GridOnGpu, FollowsTheFloat64ReferenceWithManyParticles) {
  SKIP_WITHOUT_GPU();
  for (const char* scene : {"ball-pit", "hourglass", "dam-break", "boats"}) {
    const auto after = [&](Backend backend, Precision precision) {
      return bodies_after(scene_config(scene, 50'001, backend, precision), 20);
    };
    const std::vector<Body> reference = after(Backend::cpu, Precision::f64);
    EXPECT_LT(relative_error(after(Backend::gpu, Precision::f64), reference), 1e-9) << scene;
    EXPECT_LT(relative_error(after(Backend::gpu, Precision::f32), reference), 2e-3) << scene;
  }
}

TEST(Cells, HoldEveryNeighbourInFloatEvenWhenThereAreThousandsPerSide) {
  constexpr float reach = 1.3e-3F;
  const auto cells = grid::make_cells<float>({-1, -1, 0}, {1, 0, 0.01}, reach, 4, 100'000'000);
  Random random(3, 0, 0);
  for (int k = 0; k < 200'000; ++k) {
    const Vec3<float> a{random.between(-1.01F, 1.01F), random.between(-1.01F, 0.01F),
                        random.between(0.0F, 0.01F)};
    const Vec3<float> b = a + random.direction<float>() * (0.9999F * reach);
    if (!(dot(a - b, a - b) < cells.reach_squared)) continue;
    int found = 0;
    for (int row = 0; row < 9; ++row) {
      const grid::Run run = cells.row(cells.place_of(a), row / 3 - 1, row % 3 - 1);
      found += cells.cell_of(b) >= run.begin && cells.cell_of(b) < run.end ? 1 : 0;
    }
    ASSERT_EQ(found, 1) << k;
  }
}

TEST(Fills, HoldExactlyAnyCountInsideTheWalls) {
  for (const char* scene : contained_scenes) {
    SimulationConfig config = scene_config(scene, 1, Backend::cpu);
    const auto& container = config.scene->physics.setup.as<Container>();
    for (; config.count < 60'000; config.count += 1 + config.count / 12) {
      const std::vector<Body> bodies = Simulation(config).bodies();
      ASSERT_EQ(std::ssize(bodies), config.count);
      const double margin = 0.7 * config.resolution().radius;
      ASSERT_TRUE(std::ranges::all_of(
          bodies,
          [&](const Body& body) {
            const Vec3d inside = lesser_each(body.position - container.low, container.high - body.position);
            return std::min({inside.x, inside.y, inside.z, container.clearance(body.position)}) > margin;
          }))
          << scene << " with " << config.count;
    }
  }
}

TEST(Resolution, FollowsTheCountAndLeavesTheSceneAlone) {
  for (const char* scene : {"ball-pit", "dam-break"}) {
    const SimulationConfig coarse = scene_config(scene, 10'000, Backend::cpu);
    const SimulationConfig fine = scene_config(scene, 80'000, Backend::cpu);
    EXPECT_NEAR(coarse.resolution().radius / fine.resolution().radius, 2, 1e-9);
    EXPECT_NEAR(coarse.step_length() / fine.step_length(), 2, 0.15);
    EXPECT_NEAR(fine.step_length() * static_cast<double>(fine.steps_per_frame()), fine.parameters["dt"], 1e-15);
    std::array<Totals, 2> totals;
    totals[0].add(bodies_after(coarse, 0));
    totals[1].add(bodies_after(fine, 0));
    EXPECT_NEAR(totals[0].mass() / totals[1].mass(), 1, 0.01);
    EXPECT_LT(length(totals[0].centre_of_mass() - totals[1].centre_of_mass()), 0.05);
  }
}

TEST_P(Grid, ReturnsParticlesInTheirOriginalOrder) {
  const SimulationConfig config = scene_config("ball-pit", 1025, GetParam());
  const auto before = bodies_after(config, 0);
  const auto after = bodies_after(config, 30);
  for (std::size_t i = 0; i < before.size(); ++i) {
    ASSERT_EQ(after[i].mass, before[i].mass);
    ASSERT_LT(length(after[i].position - before[i].position), config.resolution().radius);
  }
}

// Every slider starts at a random end of its range, and then all of them are moved at once.
TEST_P(LongGrid, NeitherExplodesNorLeaksWhereverTheSlidersAre) {
  SKIP_IN_SOFTWARE(GetParam());
  Random random(11, 0, 0);
  const auto move_sliders = [&](SimulationConfig& config, bool all) {
    for (const ParameterSpec& spec : config.parameters.specs()) {
      const double end = random.uniform<double>() < 0.5 ? spec.slider_low : spec.slider_high;
      if (!spec.choices.empty()) {
        if (all) config.parameters.set(spec.name, spec.choices.at(static_cast<std::size_t>(end)));
      } else if (all || !spec.restarts) {
        config.parameters.set(spec.name, spec.slider == Slider::relative
                                             ? end * config.scene->physics.parameters[spec.name]
                                             : end);
      }
    }
  };
  for (const char* scene : contained_scenes) {
    for (const std::int64_t count : {1, 100, 100, 400, 400, 1025}) {
      SimulationConfig config = scene_config(scene, count, GetParam());
      const auto& container = config.scene->physics.setup.as<Container>();
      Simulation simulation;
      for (const bool first : {true, false}) {
        move_sliders(config, first);
        ASSERT_TRUE(simulation.apply(config));
        advance(simulation, 700);
        double squares = 0;
        for (const Body& body : simulation.bodies()) {
          const Vec3d inside = lesser_each(body.position - container.low, container.high - body.position);
          ASSERT_GT(std::min({inside.x, inside.y, inside.z}), 0) << scene << count;
          ASSERT_TRUE(container.turn_every == 0 || container.clearance(body.position) > 0) << count;
          squares += dot(body.velocity, body.velocity) / static_cast<double>(count);
        }
        // No faster than a fall through the whole container under the strongest gravity.
        EXPECT_LT(squares, 2 * 30 * (container.high.z - container.low.z)) << scene << count;
      }
    }
  }
}

}  // namespace
}  // namespace motes::test
