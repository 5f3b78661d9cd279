#pragma once

#include "sim/models/fluid/law.hpp"
#include "sim/models/grid/fill.hpp"

// Water, by smoothed-particle hydrodynamics. The grid, the walls and the integrator are in ../grid.
namespace motes::fluid {

extern const Model model;

inline constexpr double rest_density = 1000;

// Any less, and a lattice of water would be stiff enough against shear to speed up its waves.
inline constexpr double reach_in_spacings = 2.15;

struct Physics {
  static grid::Scales scales(const Setup& setup);
  static grid::Fill fill(const Setup& setup);

  template <class T>
  static Constants<T> constants(const Setup& setup, double spacing, double dt);

  template <class T, class Run>
  static bool sum(const Setup& setup, const grid::Params<T>& params, const Run& run) {
    const Constants<T> k = constants<T>(setup, params.spacing, params.dt);
    return run(Density<T>{k}) && run(Forces<T>{k});
  }
};

std::unique_ptr<Stepper> make_cpu(const Setup& setup);
std::unique_ptr<Stepper> make_gpu(const Setup& setup);

}  // namespace motes::fluid
