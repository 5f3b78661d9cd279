#include "sim/simulation/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/core/waiting.hpp"
#include "sim/models/field/births.hpp"
#include "sim/models/gravity/law.hpp"
#include "sim/models/tree/params.hpp"
#include "sim/simulation/potential_energy.hpp"

namespace motes {
namespace {

// Empty if cancelled.
using Values = std::vector<double>;

bool is_gravity(const SimulationConfig& config) {
  return config.model().family == gravity::family;
}

bool is_water(const SimulationConfig& config) {
  return config.model().family == "fluid";
}

template <class Of>
Values for_each_index(const SimulationConfig& config, const Of& value_of) {
  Values values(static_cast<std::size_t>(config.count));
  for (std::int64_t i = 0; i < config.count; ++i)
    values[static_cast<std::size_t>(i)] = static_cast<double>(value_of(i));
  return values;
}

template <class Of>
Values for_each_body(const Simulation& simulation, const Of& value_of) {
  Values values;
  values.reserve(static_cast<std::size_t>(simulation.config().count));
  simulation.for_bodies([&](std::int64_t /*first*/, std::span<const Body> bodies) {
    std::ranges::transform(bodies, std::back_inserter(values), value_of);
  });
  return values;
}

Values flattened(std::span<const Vec3d> vectors) {
  Values values;
  values.reserve(3 * vectors.size());
  for (const auto& [x, y, z] : vectors) values.insert(values.end(), {x, y, z});
  return values;
}

// Ten times the source's number, plus 1, 2 or 3 in a galaxy's disc, bulge or halo. A single body is -1.
int group_in_gravity(const gravity::Generator& generator, std::int64_t i) {
  if (i < generator.single_count) return -1;
  const int source = gravity::source_of(generator, i);
  const bool has_parts = generator.sources.items[source].shape == Shape::galaxy;
  return 10 * source + (has_parts ? 1 + static_cast<int>(gravity::galaxy::part_of(i)) : 0);
}

Values read_groups(const Simulation& simulation) {
  const SimulationConfig& config = simulation.config();
  const Scene& scene = *config.scene;
  if (scene.physics.sources.empty()) {
    const std::vector<std::uint8_t>& types = scene.origin.types;
    return for_each_index(
        config, [&](std::int64_t i) { return types.empty() ? 0 : types[static_cast<std::size_t>(i)]; });
  }
  if (is_gravity(config)) {
    const gravity::Generator generator = gravity::make_uncentred_generator(config);
    return for_each_index(config, [&](std::int64_t i) { return group_in_gravity(generator, i); });
  }
  const field::Params<double> params = field::params_at(config, simulation.state().time);
  return for_each_index(config, [&](std::int64_t i) {
    Random random = field::random_at_birth(params, i, field::life_of(params, i));
    return 10 * (&params.sources.pick(random) - params.sources.items);
  });
}

Values read_radii(const Simulation& simulation) {
  const SimulationConfig& config = simulation.config();
  if (is_water(config)) return Values(static_cast<std::size_t>(config.count), config.resolution().radius);
  return for_each_body(simulation, [](const Body& grain) { return std::cbrt(grain.mass / unit_ball_volume); });
}

Values read_from_water(Simulation& simulation, double Vec3d::* member) {
  Values values;
  for (const Vec3d& both : simulation.densities_and_pressures()) values.push_back(both.*member);
  return values;
}

Values read_densities(Simulation& simulation) {
  if (is_water(simulation.config())) return read_from_water(simulation, &Vec3d::x);
  return tree::neighbour_densities(simulation.bodies(), simulation.config().execution.threads,
                                   simulation.control())
      .value_or(Values{});
}

Values read_potentials(Simulation& simulation) {
  const SimulationConfig& config = simulation.config();
  if (is_gravity(config)) {
    return tree::potentials(simulation.bodies(), config.parameters["G"], config.parameters["softening"],
                            config.execution.threads, simulation.control())
        .value_or(Values{});
  }
  const ExternalPotential potential = external_potential(simulation);
  return for_each_body(simulation, [&](const Body& body) { return potential.at(body.position); });
}

Values read_accelerations(Simulation& simulation) {
  const SimulationConfig& config = simulation.config();
  std::vector<Vec3d> all;
  if (config.model().family == "field") {
    const field::Params<double> params = field::params_at(config, simulation.state().time);
    for (const Body& body : simulation.bodies()) all.push_back(field::acceleration(params, body.position));
    return flattened(all);
  }
  all = simulation.accelerations();
  const Vec3d weight = external_potential(simulation).gravity;
  for (Vec3d& one : all) one += weight;
  return flattened(all);
}

template <class T>
Values read_spins(const State& state) {
  std::vector<Vec3d> spins;
  std::vector<ContactHistory<T>> chunk(1 << 14);
  for (std::int64_t first = 0; first < state.count; first += std::ssize(chunk)) {
    chunk.resize(static_cast<std::size_t>(std::min<std::int64_t>(std::ssize(chunk), state.count - first)));
    copy_bytes(chunk.data(), MemorySpace::pageable, state.contacts<T>() + first, state.space(),
               std::span(chunk).size_bytes());
    for (const ContactHistory<T>& history : chunk) spins.push_back(cast<double>(history.spin));
  }
  return flattened(spins);
}

Values read_values(Simulation& simulation, ParticleField field) {
  switch (field) {
    case ParticleField::group:
      return read_groups(simulation);
    case ParticleField::radius:
      return read_radii(simulation);
    case ParticleField::density:
      return read_densities(simulation);
    case ParticleField::pressure:
      return read_from_water(simulation, &Vec3d::y);
    case ParticleField::potential:
      return read_potentials(simulation);
    case ParticleField::acceleration:
      return read_accelerations(simulation);
    case ParticleField::spin:
      break;
  }
  return (simulation.config().precision == Precision::f64 ? read_spins<double>
                                                          : read_spins<float>)(simulation.state());
}

// No force is computed for the particles that wait for an inlet.
void clear_waiting(const Simulation& simulation, FieldValues& field) {
  const std::optional<Container>& container = simulation.config().scene->physics.container;
  if (!container || !has_flow(*container) || field.field <= ParticleField::radius) return;
  const Values heights = for_each_body(simulation, [](const Body& body) { return body.position.z; });
  for (std::size_t i = 0; i < heights.size(); ++i) {
    if (heights[i] < waiting_below(*container))
      std::fill_n(&field.values[i * field.components()], field.components(), 0);
  }
}

}  // namespace

ParticleField find_field(const std::string& name) {
  return static_cast<ParticleField>(find_name("field", name, field_names));
}

std::vector<ParticleField> available_fields(const SimulationConfig& config) {
  using enum ParticleField;
  std::vector<ParticleField> fields{group};
  if (config.scene->physics.container) fields.push_back(radius);
  fields.push_back(density);
  if (is_water(config)) fields.push_back(pressure);
  fields.push_back(potential);
  // Summing contacts that have a history changes that history.
  fields.push_back(config.columns().contacts ? spin : acceleration);
  return fields;
}

void require_field(ParticleField field, const SimulationConfig& config) {
  const std::vector<ParticleField> available = available_fields(config);
  if (std::ranges::count(available, field) > 0) return;
  throw InputError(fmt::format("the particles of {} have no {}; their fields are: {}",
                               quote(config.scene->name()), name_of(field),
                               join(names_of(available, [](ParticleField each) { return name_of(each); }))));
}

std::optional<FieldValues> read_field(Simulation& simulation, ParticleField field) {
  require_field(field, simulation.config());
  // A tree cannot be built of positions that are not finite.
  if (!simulation.finite()) throw NotFinite();
  FieldValues result{field, read_values(simulation, field)};
  if (result.values.empty()) return std::nullopt;
  clear_waiting(simulation, result);
  return result;
}

std::vector<std::uint8_t> gadget_types(const SimulationConfig& config) {
  if (!is_gravity(config) || config.scene->has_fixed_count()) return config.scene->origin.types;
  const gravity::Generator generator = gravity::make_uncentred_generator(config);
  std::vector<std::uint8_t> types(static_cast<std::size_t>(config.count));
  for (std::int64_t i = 0; std::uint8_t& type : types) {
    constexpr std::array<std::uint8_t, 4> by_part{1, 2, 3, 1};
    const int group = group_in_gravity(generator, i++);
    type = group < 0 ? 5 : by_part.at(group % 10);
  }
  return types;
}

}  // namespace motes
