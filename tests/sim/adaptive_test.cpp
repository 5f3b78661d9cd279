#include <algorithm>

#include "sim/scenes/model_registry.hpp"
#include "tests/support/orbits.hpp"

namespace motes::test {
namespace {

using Adaptive = OnEachBackend;
ON_EACH_BACKEND(Adaptive);

// Szebehely and Peters (1967): the lightest body escapes, and leaves the others as a binary. The position at
// time 10 is from REBOUND's IAS15.
TEST_P(Adaptive, FollowsBurrausProblemToItsKnownEnd) {
  Simulation simulation(default_config(burrau_bodies(), GetParam()));
  EXPECT_LT(length(bodies_at(simulation, 10)[0].position - Vec3d{0.77848, 0.141392, 0}), 2e-6);
  const std::vector<Body> end = bodies_at(simulation, 70);
  EXPECT_LT(length(end[0].position - Vec3d{7, 20, 0}), 1.5);
  EXPECT_LT(length(end[1].position - end[2].position), 1.2);
  EXPECT_NEAR(energy(simulation), -769.0 / 60, 1e-9);
}

TEST_P(Adaptive, ClosesVeryEccentricOrbitsWhateverTheStep) {
  for (const double eccentricity : {0.99, 0.999999}) {
    for (const char* setting : {"G=1", "dt=7", "dt=1000"}) {
      const std::vector<Body> start = kepler_pair(eccentricity);
      Simulation simulation(default_config(start, GetParam(), {setting}));
      EXPECT_LT(length(bodies_at(simulation, 3 * two_pi<double>)[1].position - start[1].position),
                eccentricity < 0.999 ? 1e-11 : 1e-7)
          << eccentricity << ", " << setting;
    }
  }
}

// Butterfly I, moth I and yin-yang Ia of Suvakov and Dmitrasinovic (2013), as refined by Li and Liao (2017).
TEST_P(Adaptive, ClosesPublishedPeriodicOrbits) {
  for (const auto& [vx, vy, period] : {std::array{0.3068934205, 0.1255065670, 6.2346748391},
                                       {0.4644451728, 0.3960600146, 14.8943051743},
                                       {0.5139385374, 0.3047359193, 17.3288340186}}) {
    const std::vector<Body> start{
        {{-1, 0, 0}, {vx, vy, 0}, 1}, {{1, 0, 0}, {vx, vy, 0}, 1}, {{0, 0, 0}, {-2 * vx, -2 * vy, 0}, 1}};
    Simulation simulation(default_config(start, GetParam()));
    EXPECT_LT(relative_error(bodies_at(simulation, period), start), 1e-5) << period;
  }
}

// The Sun pulls 250 times harder on the pair than they do on each other, and its tide is 1e-6 of their pull.
TEST_P(Adaptive, ResolvesATightPairInAStrongField) {
  constexpr double mass = 2.5e-19;
  constexpr double apart = 8e-9;
  const double speed = std::sqrt(mass / apart);
  const double period = two_pi<double> * apart / speed;
  Simulation simulation(default_config(
      {{{-1, 0, 0}, {0, -1, 0}, 1}, {{0, 0, 0}, {0, 0, 0}, mass}, {{0, 0, apart}, {speed, 0, 0}, 0}},
      GetParam(), {"dt=1"}));
  const std::vector<Body> end = bodies_at(simulation, 3 * period);
  EXPECT_LT(length(end[2].position - end[1].position - Vec3d{0, 0, apart}), 2e-4 * apart);
}

// These counts take each path: one block on the GPU, a kernel per loop, and several threads on the CPU.
TEST_P(Adaptive, KeepsTestParticlesOnTheirCircles) {
  for (const int count : {1, 2, 33, 1025, 5003}) {
    const std::vector<Body> start = star_with_disc(count, 0);
    Simulation simulation(default_config(start, GetParam()));
    EXPECT_LT(relative_error(bodies_at(simulation, 1.5), disc_at(start, 1.5)), 1e-13) << count;
  }
}

TEST_P(Adaptive, AgreesWithScalarFloat64AndConservesEnergyInACluster) {
  for (const std::int64_t count : {1, 33, 161}) {
    const auto config_on = [&](Backend backend) {
      return scene_config("plummer", count, backend, Precision::f64, {"integrator=adaptive", "dt=0.05"});
    };
    Simulation simulation(config_on(GetParam()));
    const double before = energy(simulation);
    advance(simulation, 3);
    EXPECT_NEAR(energy(simulation), before, 1e-13) << count;
    EXPECT_LT(relative_error(simulation.bodies(), bodies_after(config_on(Backend::cpu_scalar), 3)), 1e-12);
  }
}

// The tree's forces jump when a cell opens, and float32's are rounded. Neither may shorten the sub-steps.
TEST_P(Adaptive, TakesFewSubStepsWithNoisyForces) {
  const SimulationConfig direct = scene_config("plummer", 1025, GetParam(), Precision::f32, {"softening=0.1"});
  const std::vector<Body> reference = bodies_after(
      scene_config("plummer", 1025, Backend::cpu, Precision::f64, {"softening=0.1", "dt=0.002"}), 100);
  for (const auto& [model, tolerance] : {std::pair{"nbody", 2e-5}, {"tree", 1e-3}}) {
    SimulationConfig config = with_model(direct, builtin_models().find(model));
    override_config(config, 0, std::vector<std::string>{"integrator=adaptive", "dt=0.2"});
    Simulation simulation(config);
    ASSERT_TRUE(simulation.step());
    EXPECT_LT(std::ranges::count_if(simulation.timeline().take(),
                                    [](const Span& span) { return span.task.same_as({.name = "forces"}); }),
              100)
        << model;
    EXPECT_LT(relative_error(simulation.bodies(), reference), tolerance) << model;
  }
}

TEST_P(Adaptive, FollowsFewBodiesUnderTheTreeAndInFloat32) {
  SimulationConfig config =
      with_model(default_config(burrau_bodies(), GetParam()), builtin_models().find("tree"));
  config.precision = Precision::f32;
  Simulation simulation(config);
  EXPECT_LT(length(bodies_at(simulation, 10)[0].position - Vec3d{0.77848, 0.141392, 0}), 2e-3);
}

// The middle body's acceleration is only rounding.
TEST_P(Adaptive, IsNotSlowedByABodyWhoseForcesCancel) {
  std::vector<Body> ring{{{0.3, 0.1, 0}, {0, 0, 0}, 1}};
  for (int k = 0; k < 7; ++k) {
    const Vec3d outwards{std::cos(two_pi<double> * k / 7), std::sin(two_pi<double> * k / 7), 0};
    ring.push_back({ring[0].position + outwards, {-outwards.y, outwards.x, 0}, 1e-4});
  }
  Simulation simulation(default_config(ring, GetParam(), {"dt=6"}));
  ASSERT_TRUE(simulation.step());
  double interactions = 0;
  for (const Span& span : simulation.timeline().take()) interactions += span.task.work.interactions;
  EXPECT_LT(interactions / 64, 2000);
  EXPECT_LT(length(simulation.bodies()[0].position - ring[0].position), 1e-12);
}

// Two unit masses, 2 apart and at rest, meet at time pi / sqrt(2).
TEST_P(Adaptive, ReportsACollisionAndPassesThroughWithSoftening) {
  const std::vector<Body> bodies{{{-0.6, 0.8, 0}, {0, 0, 0}, 1}, {{0.6, -0.8, 0}, {0, 0, 0}, 1}};
  Simulation simulation(default_config(bodies, GetParam()));
  simulation.warm_up(20);
  const double before = energy(simulation);
  EXPECT_TRUE(contains(error_of<Collision>([&] { bodies_at(simulation, 3); }), "at time 2.2214414"));
  EXPECT_LT(simulation.time(), 2.2215);
  EXPECT_NEAR(energy(simulation), before, 1e-12);

  Simulation softened(default_config(bodies, GetParam(), {"softening=0.01"}));
  const double softened_before = energy(softened);
  EXPECT_GT(bodies_at(softened, 3)[0].position.x, 0);
  EXPECT_NEAR(energy(softened), softened_before, 1e-11);
}

TEST_P(Adaptive, IsCancelledInMidStepWithTheStateUnchanged) {
  const std::vector<Body> start = kepler_pair(0.5);
  SimulationConfig config = default_config(start, GetParam(), {"dt=1e7"});
  Simulation simulation(config);
  simulation.control().cancel_after(20);
  EXPECT_FALSE(simulation.step());
  EXPECT_EQ(simulation.time(), 0);
  EXPECT_EQ(relative_error(simulation.bodies(), start), 0);

  simulation.control().reset();
  config.parameters.set("dt", 1.0);
  for (const ExecutionConfig& execution : {execution_of(GetParam(), Transfer::round_trip),
                                           execution_of(Backend::cpu_scalar), execution_of(GetParam())}) {
    config.execution = execution;
    ASSERT_TRUE(simulation.apply(config));
    advance(simulation, 2);
  }
  EXPECT_LT(relative_error(bodies_at(simulation, two_pi<double>), start), 1e-12);
}

TEST(AdaptiveThreads, GiveBitIdenticalResults) {
  SimulationConfig config = default_config(star_with_disc(5003, 0), Backend::cpu);
  const std::vector<Body> two = bodies_after(config, 2);
  config.execution.threads = 1;
  EXPECT_EQ(relative_error(bodies_after(config, 2), two), 0);
}

}  // namespace
}  // namespace motes::test
