#include "sim/simulation/potential_energy.hpp"

#include "sim/models/gravity/params.hpp"
#include "sim/simulation/diagnostics.hpp"

namespace motes {
namespace {

double energy_in_container(const Simulation& simulation, const Container& container) {
  const State& state = simulation.state();
  const double tilt = container.tilt(state.container_clock) + state.container_pose.tilt;
  const Totals totals = simulation.totals();
  const Vec3d middle = (container.low + container.high) * 0.5;
  // A container turns about its middle.
  const double height = dot(totals.centre_of_mass() - middle, Vec3d{-std::sin(tilt), 0, std::cos(tilt)}) +
                        middle.z - container.low.z;
  return totals.mass() * simulation.config().parameters["gravity"] * height;
}

double energy_in_field(const Simulation& simulation) {
  const SimulationConfig& config = simulation.config();
  const ScenePhysics& physics = config.scene->physics;
  const auto value_of = [&](const char* name) {
    return config.parameters.has(name) ? config.parameters[name] : 0;
  };
  const double gravity = value_of("gravity");
  const double strength = value_of("G");
  std::vector<Body> attractors;
  attractors.reserve(physics.attractors.size());
  for (std::size_t k = 0; k < physics.attractors.size(); ++k)
    attractors.push_back(attractor_in_frame(physics, k, simulation.time(), simulation.time()));
  double energy = 0;
  simulation.for_bodies([&](std::int64_t /*first*/, std::span<const Body> bodies) {
    for (const Body& body : bodies) {
      energy += body.mass * gravity * body.position.z;
      for (std::size_t k = 0; k < attractors.size(); ++k) {
        const double softening = physics.attractors[k].softening;
        energy -=
            strength * attractors[k].mass * body.mass *
            inverse_sqrt(length_squared_plus(body.position - attractors[k].position, softening * softening));
      }
    }
  });
  return energy;
}

}  // namespace

std::optional<std::vector<Body>> read_few_sources(const Simulation& simulation) {
  constexpr std::int64_t max_sources_summed = 4096;
  const SimulationConfig& config = simulation.config();
  if (config.count <= max_sources_summed) return simulation.bodies();
  if (!config.scene->has_fixed_count()) return std::nullopt;
  const std::vector<std::uint32_t> sources = gravity::find_sources(config);
  if (std::ssize(sources) > max_sources_summed) return std::nullopt;
  // In chunks, since each copy from a GPU has a fixed cost; but only those chunks that hold a source.
  std::vector<Body> bodies;
  std::vector<Body> chunk;
  std::int64_t first = 0;
  for (const std::int64_t i : sources) {
    if (i >= first + std::ssize(chunk)) {
      first = i;
      chunk.resize(static_cast<std::size_t>(std::min<std::int64_t>(1024, config.count - first)));
      simulation.state().read(first, chunk);
    }
    bodies.push_back(simulation.units().to_user(chunk[static_cast<std::size_t>(i - first)]));
  }
  return bodies;
}

std::optional<double> self_gravity_energy(Simulation& simulation,
                                          const std::optional<std::vector<Body>>& sources) {
  return sources ? direct_potential_energy(simulation.config(), *sources, simulation.control())
                 : simulation.estimate_potential_energy();
}

std::optional<double> potential_energy_of(Simulation& simulation) {
  const Scene& scene = *simulation.config().scene;
  if (scene.model().family == gravity::family)
    return self_gravity_energy(simulation, read_few_sources(simulation));
  return scene.physics.container ? energy_in_container(simulation, *scene.physics.container)
                                 : energy_in_field(simulation);
}

}  // namespace motes
