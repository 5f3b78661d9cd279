#pragma once

#include "sim/models/grains/law.hpp"
#include "sim/models/grid/fill.hpp"

// Colliding spheres, by the discrete element method (DEM). The cell list, the walls and the integrator are in
// ../grid.
namespace motes::grains {

Model make_model();

struct Physics {
  static grid::Scales scales(const SimulationConfig& config);
  static grid::Fill fill(const SimulationConfig& config);
  static Contacts<double> contacts(const SimulationConfig& config, double spacing, double dt);

  template <class T, class Run>
  static bool sum(const SimulationConfig& config, const grid::Params<T>& params, const Run& run) {
    const Contacts<double> law = contacts(config, params.spacing, params.dt);
    return run(Contacts<T>{T(law.spring), T(law.dashpot), T(law.shear), T(law.coulomb), params.dt});
  }
};

std::unique_ptr<Stepper> make_cpu(const SimulationConfig& config);
std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config);

}  // namespace motes::grains
