#include "sim/models/grains/params.hpp"

#include <algorithm>

namespace motes::grains {
namespace {

constexpr std::array<std::string_view, 3> scenes{"ball-pit", "hourglass", "lattice"};

constexpr std::array parameters{
    grid::dt_parameter,
    grid::gravity_parameter,
    ParameterSpec{
        .name = "stiffness",
        .help = "The spring: how many times faster than falling a push travels. Stiffer takes more steps",
        .initial = 7,
        .low = 5,
        .high = 200,
        .slider_low = 5,
        .slider_high = 30,
        .restarts = true},
    ParameterSpec{.name = "restitution",
                  .help = "The damping: the share of their speed with which two spheres rebound",
                  .initial = 0.5,
                  .low = 0.1,
                  .high = 0.95,
                  .slider_low = 0.1,
                  .slider_high = 0.95},
    ParameterSpec{.name = "friction",
                  .help = "Coulomb's limit: the most friction, over the normal force",
                  .initial = 0.4,
                  .high = 1},
    ParameterSpec{.name = "shear",
                  .help = "The viscous friction below that limit; 1 is the most that is stable",
                  .initial = 1,
                  .high = 1},
    ParameterSpec{.name = "spread",
                  .help = "How far the radii differ from their mean, relative to it",
                  .initial = 0.1,
                  .high = 0.2,
                  .slider_high = 0.2,
                  .affects_cost = true,
                  .restarts = true},
    grid::pace_parameter,
};

double contact_time(const Setup& setup, double diameter) {
  return std::numbers::pi * diameter / (setup.parameters["stiffness"] * grid::falling_speed(setup));
}

// Enough for a sphere that is pressed from all sides. More damping needs more.
double least_steps_in_contact(const Setup& setup) {
  return std::ceil(5 - 3 * std::log(setup.parameters["restitution"]));
}

Resolution resolve(const Setup& setup) {
  return grid::resolve(setup, Physics::scales(setup));
}

}  // namespace

constexpr Model model{.name = "grains",
                      .family = "grains",
                      .parameters = parameters,
                      .scenes = scenes,
                      .columns = {Columns::Size::radius, true},
                      .has_cells = true,
                      .scratch_numbers = grid::scratch_numbers,
                      .count_per_core = 1'500,
                      .count_per_multiprocessor = 1'500,
                      .most_particles = most_sortable,
                      .resolve = resolve,
                      .make_cpu = make_cpu,
                      .make_gpu = MOTES_IF_CUDA(make_gpu)};

grid::Scales Physics::scales(const Setup& setup) {
  const double diameter = grid::spacing_for(setup.scene->container.value(), setup.count, grid::Packing::apart);
  const double step = contact_time(setup, diameter) / least_steps_in_contact(setup);
  // The reach keeps a pair in sight for the step after it has parted.
  return {.spacing = diameter,
          .reach = 1.1 * diameter,
          .slices = 2,
          .longest_step = step,
          .speed_limit = 0.3 * diameter / step};
}

grid::Fill Physics::fill(const Setup& setup) {
  const double diameter = scales(setup).spacing;
  grid::Fill fill = grid::plan_fill(setup, diameter, grid::Packing::apart);
  grid::Lattice& lattice = fill.lattice;
  lattice.size = diameter / 2;
  lattice.spread = setup.parameters["spread"];
  lattice.jitter = diameter * (0.005 + 0.3 * lattice.spread);  // or the columns would stand for ever
  return fill;
}

// With these constants the steps sample exp(-g t) sin(w t) itself, and a contact lasts a whole number of them.
// So two spheres rebound with exactly exp(-pi g / w), however few the steps.
Contacts<double> Physics::contacts(const Setup& setup, double spacing, double dt) {
  const double steps = std::max(std::round(contact_time(setup, spacing) / dt), least_steps_in_contact(setup));
  const double decay = std::pow(setup.parameters["restitution"], 1 / steps);
  const double half_turn = std::sin(std::numbers::pi / (2 * steps));
  return {.spring = ((1 - decay) * (1 - decay) + 4 * decay * half_turn * half_turn) / (dt * dt),
          .dashpot = (1 - decay * decay) / (dt * dt),
          .shear = 0.06 * setup.parameters["shear"] * least_steps_in_contact(setup) / (steps * dt),
          .coulomb = setup.parameters["friction"],
          .dt = dt};
}

}  // namespace motes::grains
