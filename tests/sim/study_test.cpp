// Encounters, and the fields that a study reads.
#include <fmt/format.h>

#include <numbers>

#include "sim/base/error.hpp"
#include "sim/base/statistics.hpp"
#include "sim/scenes/scene_toml.hpp"
#include "sim/simulation/fields.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

class Studies : public OnEachBackend {
 protected:
  static SimulationConfig config_of(const std::string& text, std::int64_t count) {
    return make_config(std::make_shared<Scene>(parse_scene("study", "format = 1\n" + text)), count,
                       execution_of(GetParam()));
  }
  static std::vector<double> values_of(Simulation& simulation, ParticleField field) {
    return read_field(simulation, field).value().values;
  }
};
ON_EACH_BACKEND(Studies);

constexpr const char* two_galaxies =
    "model = 'nbody'\n[[source]]\nshape = 'galaxy'\nmass = 3\n[[source]]\nshape = 'galaxy'\nmass = 1\nradius = "
    "0.5\n"
    "[[body]]\nsource = 0\nmass = 0.3\n[[body]]\nsource = 1\nmass = 0.1\n";

TEST_P(Studies, AnEncounterHasItsKeplerOrbitAndItsMasses) {
  for (const double eccentricity : {0.0, 0.7, 1.0, 2.0}) {
    for (const std::int64_t count : {33, 1025}) {
      Simulation simulation(
          config_of(fmt::format("{}[encounter]\npericentre = 2\neccentricity = {}\n[parameters]\nG = 2\n",
                                two_galaxies, eccentricity),
                    count));
      const std::vector<Body> bodies = simulation.bodies();
      // The black holes lie at the galaxies' centres.
      const Vec3d r = bodies[1].position - bodies[0].position;
      const Vec3d v = bodies[1].velocity - bodies[0].velocity;
      constexpr double pull = 2 * 4.4;
      const Vec3d h = cross(r, v);
      const double e = length(cross(v, h) * (1 / pull) - r * (1 / length(r)));
      EXPECT_NEAR(e, eccentricity, 1e-5);
      EXPECT_NEAR(dot(h, h) / pull / (1 + e), 2, 1e-5);
      EXPECT_LE(dot(r, v), 1e-5);
      std::map<int, double> masses;
      const std::vector<double> groups = values_of(simulation, ParticleField::group);
      for (std::size_t i = 0; i < bodies.size(); ++i)
        masses[groups[i] < 0 ? -1 : static_cast<int>(groups[i] / 10)] += bodies[i].mass;
      EXPECT_NEAR(masses[-1], 0.4, 1e-6);
      EXPECT_NEAR(masses[0], 3, 1e-5);
      EXPECT_NEAR(masses[1], 1, 1e-5);
    }
  }
}

TEST_P(Studies, AnEncounterIsSavedWhole) {
  const SimulationConfig config = config_of(std::string(two_galaxies) + "[encounter]\npericentre = 2\n", 33);
  const auto saved = std::make_shared<Scene>(parse_scene("saved", scene_to_toml(config, {}, ".")));
  EXPECT_EQ(relative_error(bodies_after(make_config(saved, 1, config.execution), 2), bodies_after(config, 2)),
            0);
  EXPECT_TRUE(contains(
      error_of<InputError>([] { config_of(std::string(two_galaxies) + "[[body]]\nsource = 2\n", 33); }),
      "does not exist"));
}

TEST_P(Studies, DensityAndPotentialFollowPlummersProfile) {
  Simulation simulation(config_of(
      "model = 'tree'\n[parameters]\nsoftening = 0.01\n[[source]]\nshape = 'plummer'\nradius = 1\nmass = 2\n",
      8000));
  const std::vector<Body> bodies = simulation.bodies();
  std::vector<double> densities = values_of(simulation, ParticleField::density);
  std::vector<double> potentials = values_of(simulation, ParticleField::potential);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double shape = 1 + dot(bodies[i].position, bodies[i].position);
    densities[i] /= 3 * 2 / (4 * std::numbers::pi) * std::pow(shape, -2.5);
    potentials[i] /= -2 / std::sqrt(shape);
  }
  EXPECT_NEAR(summarise(densities).median, 1, 0.08);
  EXPECT_NEAR(summarise(potentials).median, 1, 0.03);
}

TEST_P(Studies, StillWaterHasHydrostaticPressure) {
  Simulation simulation(config_of("model = 'fluid'\n[container]\nfill_high = [1, 1, 0.5]\n", 2000));
  while (simulation.time() < 0.25) simulation.step();
  const std::vector<Body> bodies = simulation.bodies();
  const std::vector<double> densities = values_of(simulation, ParticleField::density);
  const std::vector<double> pressures = values_of(simulation, ParticleField::pressure);
  double measured = 0;
  double expected = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    measured += pressures[i];
    expected += densities[i] * simulation.config().parameters["gravity"] * (0.5 - bodies[i].position.z);
  }
  EXPECT_NEAR(measured / expected, 1, 0.15);
}

TEST_P(Studies, ReadingEveryFieldLeavesEverySceneAsItWas) {
  for (const char* const scene :
       {"tidal", "plummer", "galaxies", "cosmic-web", "ball-pit", "hourglass", "water-wheel"}) {
    const SimulationConfig config = scene_config(scene, 1025, GetParam());
    Simulation simulation(config);
    advance(simulation, 2);
    for (const ParticleField field : available_fields(config)) {
      const std::vector<double> values = values_of(simulation, field);
      EXPECT_EQ(values.size(), 1025 * components_of(field));
      EXPECT_TRUE(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
          << scene << " " << name_of(field);
    }
    advance(simulation, 2);
    EXPECT_EQ(relative_error(simulation.bodies(), bodies_after(config, 4)), 0) << scene;
  }
}

}  // namespace
}  // namespace motes::test
