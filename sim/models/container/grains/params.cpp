#include "sim/models/container/grains/params.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/keys/embedded_scenes.hpp"
#include "sim/models/container/family.hpp"
#include "sim/models/container/grains/contact_history.hpp"
#include "sim/solids/container.hpp"

namespace motes::grains {
namespace {

std::vector<ParameterSpec> parameter_specs() {
  return {
      grid::dt_parameter(),
      grid::gravity_parameter(),
      {.name = "stiffness",
       .help =
           "The speed of sound in the grains, relative to the scene's fastest motion. Stiffer takes more steps",
       .initial = 7,
       .low = 5,
       .high = 200,
       .slider_low = 5,
       .slider_high = 30,
       .restarts = true},
      {.name = "restitution",
       .help = "The fraction of their approach speed with which two spheres rebound",
       .initial = 0.5,
       .low = 0.1,
       .high = 0.95,
       .slider_low = 0.1,
       .slider_high = 0.95},
      {.name = "friction",
       .help = "The Coulomb coefficient: the largest ratio of friction to normal force",
       .initial = 0.4,
       .high = 1},
      {.name = "contacts",
       .help = "Viscous friction, or contacts with history, which add spin and static friction",
       .high = 1,
       .choices = {"viscous", "history"},
       .affects_cost = true,
       .restarts = true},
      {.name = "rolling",
       .help = "With history: the largest rolling torque, over the normal force times the reduced radius",
       .high = 1},
      {.name = "shear",
       .help = "Without history: the viscous friction below the Coulomb limit; 1 is the largest stable value",
       .initial = 1,
       .high = 1},
      {.name = "spread",
       .help = "The largest deviation of a radius from the mean, as a fraction of the mean",
       .initial = 0.1,
       .high = 0.2,
       .slider_high = 0.2,
       .affects_cost = true,
       .restarts = true},
      grid::pace_parameter()};
}

double contact_time(const SimulationConfig& config, double diameter) {
  return std::numbers::pi * diameter / (config.parameters["stiffness"] * grid::speed_scale(config));
}

// Enough steps per contact to be stable for a sphere pressed from all sides. More damping needs more steps.
double min_steps_in_contact(const SimulationConfig& config) {
  return std::ceil(5 - 3 * std::log(config.parameters["restitution"]));
}

Columns choose_columns(const Parameters& parameters) {
  if (parameters["contacts"] == 0) return {&column::radius, &column::id};
  return {&column::radius, &column::id, &contacts_column};
}

Resolution resolve(const SimulationConfig& config) {
  return grid::resolve(config, Physics::scales(config));
}

std::vector<Warning> count_warnings(const SimulationConfig& config) {
  std::vector<Warning> all = grid::resolution_warnings(config, grid::Packing::apart);
  if (!all.empty() || !config.columns().has(contacts_column) || config.scene->has_fixed_count()) return all;
  // Grains with static friction form arches over a narrow opening.
  constexpr double min_across = 5;
  const auto& container = config.scene->physics.setup.as<Container>();
  for (const MovingSolid& solid : container.solids) {
    const double diameter = 2 * solid.at_rest.neck / min_across;
    if (solid.at_rest.form != Form::hourglass || Physics::scales(config).spacing <= diameter) continue;
    return {grid::too_few_particles(config, "grains may jam in a neck that is under 5 of them wide",
                                    grid::round_count_up(container.fill_volume / std::pow(diameter, 3)))};
  }
  return all;
}

grid::Fill fill_with(const SimulationConfig& config, double diameter) {
  const auto& container = config.scene->physics.setup.as<Container>();
  const Vec3d room = grid::room_for_lattice(container);
  grid::Lattice lattice =
      grid::make_lattice(config, grid::sites_along(room.x, diameter, grid::Packing::apart),
                         grid::sites_along(room.y, diameter, grid::Packing::apart), diameter);
  lattice.size = diameter / 2;
  lattice.spread = config.parameters["spread"];
  // Without jitter the columns would stand for ever. Beyond its spare room a grain overlaps others, so
  // stiff ones must have less.
  lattice.max_jitter = diameter * (0.005 + 0.3 * lattice.spread);
  lattice.jitter = 0.005 * diameter * std::min(10 / grid::relative_stiffness(config, diameter), 1.0);
  return grid::plan_fill(container, lattice, {grid::wall_reach(diameter), diameter / 2, diameter / 2});
}

}  // namespace

Model make_model() {
  return {
      .name = "grains",
      .family = family,
      .parameters = Parameters(parameter_specs()),
      .scenes = embedded_scenes({"ball-pit", "hourglass", "sand-pile", "impact", "galton-board", "lattice"}),
      .columns = {&column::radius, &column::id},
      .choose_columns = choose_columns,
      .has_cells = true,
      .sums_density = true,
      .scratch_numbers = grid::scratch_numbers,
      .more_scratch_bytes =
          [](const SimulationConfig& config) {
            return config.columns().has(contacts_column) ? 7.0 * static_cast<double>(size_of(config.precision))
                                                         : 0;
          },
      .count_per_core = 1'500,
      .count_per_multiprocessor = 1'500,
      .max_particles = max_sortable,
      .resolve = resolve,
      .warnings =
          [](const SimulationConfig& config) {
            return grid::container_warnings(config, count_warnings(config));
          },
      .steppers = {{cpu_api, make_cpu}, {cuda_api, MOTES_IF_CUDA(make_gpu)}, {webgpu_api, make_webgpu}},
      .usual_rate = {0.25, 0.14, 0.20, 0.5, 1, true}};
}

Task spin_task(const SimulationConfig& config) {
  const Work each{.bytes = 6.0 * static_cast<double>(size_of(config.precision)) + 4};
  return {Stage::kernel, "spins", each * static_cast<double>(config.count)};
}

// The contacts are not counted, so this is only what every grain must do.
Task history_task(const SimulationConfig& config, bool packing) {
  const Work more{.bytes =
                      6.0 * static_cast<double>(size_of(config.precision)) + 4 * ContactHistory<float>::slots};
  Task task = grid::integrate_task(config, packing);
  task.name = "contacts";
  task.work += more * static_cast<double>(config.count);
  return task;
}

grid::Scales Physics::scales(const SimulationConfig& config) {
  const double diameter =
      grid::spacing_for(config.scene->physics.setup.as<Container>(), config.count, grid::Packing::apart);
  const double step = contact_time(config, diameter) / min_steps_in_contact(config);
  // The extra reach keeps a pair in the neighbour search for one step after it separates.
  return {.spacing = diameter,
          .reach = 1.1 * diameter,
          .slices = 2,
          .longest_step = step,
          .speed_limit = 0.3 * diameter / step};
}

// A solid that displaces the fill can leave too few sites under the lid. The grains are then made smaller.
grid::Fill Physics::fill(const SimulationConfig& config) {
  grid::require_resolution(config, grid::Packing::apart);
  const bool displaced =
      std::ranges::any_of(config.scene->physics.setup.as<Container>().solids, &MovingSolid::displaces);
  for (int percent = 100;; percent -= 4) {
    try {
      return fill_with(config, scales(config).spacing * (percent / 100.0));
    } catch (const InputError&) {
      if (!displaced || percent <= 60) throw;
    }
  }
}

// With these constants the discrete steps sample exp(-g t) sin(w t) exactly, and a contact lasts a whole number
// of steps. So the restitution is exactly exp(-pi g / w), however few the steps.
Contacts<double> Physics::contacts(const SimulationConfig& config, double spacing, double dt) {
  const double steps = std::max(std::round(contact_time(config, spacing) / dt), min_steps_in_contact(config));
  const double decay = std::pow(config.parameters["restitution"], 1 / steps);
  const double half_turn = std::sin(std::numbers::pi / (2 * steps));
  return {.spring = ((1 - decay) * (1 - decay) + 4 * decay * half_turn * half_turn) / (dt * dt),
          .dashpot = (1 - decay * decay) / (dt * dt),
          .shear = 0.06 * config.parameters["shear"] * min_steps_in_contact(config) / (steps * dt),
          .coulomb = config.parameters["friction"],
          .dt = dt};
}

}  // namespace motes::grains
