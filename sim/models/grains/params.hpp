#pragma once

#include "sim/models/grains/law.hpp"
#include "sim/models/grid/fill.hpp"

// Colliding spheres. The grid, the walls and the integrator are in ../grid.
namespace motes::grains {

extern const Model model;

struct Physics {
  static grid::Scales scales(const Setup& setup);
  static grid::Fill fill(const Setup& setup);
  static Contacts<double> contacts(const Setup& setup, double spacing, double dt);

  template <class T, class Run>
  static bool sum(const Setup& setup, const grid::Params<T>& params, const Run& run) {
    const Contacts<double> law = contacts(setup, params.spacing, params.dt);
    return run(Contacts<T>{T(law.spring), T(law.dashpot), T(law.shear), T(law.coulomb), params.dt});
  }
};

std::unique_ptr<Stepper> make_cpu(const Setup& setup);
std::unique_ptr<Stepper> make_gpu(const Setup& setup);

}  // namespace motes::grains
