#pragma once

#include <array>
#include <cstdint>

#include "sim/core/model.hpp"

// What the models of self-gravity share: everything except how the forces are summed.
namespace motes::gravity {

inline constexpr std::string_view family = "gravity";

enum class Integrator : std::uint8_t { leapfrog, symplectic_euler, euler };

inline constexpr std::array<std::string_view, 3> integrator_names{"leapfrog", "symplectic-euler", "euler"};

std::vector<ParameterSpec> parameter_specs();

// The constants during one step, in internal units.
template <class T>
struct Params {
  T dt;
  T strength;  // G
  T softening_squared;
  Integrator integrator;

  Colouring colouring;
  T typical;
  T heaviest;  // the largest mass in the scene; 0 if all are equal
  std::int64_t count;
};

template <class T>
Params<T> make_params(const SimulationConfig& config);

// How to generate bodies from the scene's sources. The total mass is 1, and the centre of mass is at rest at
// the origin.
struct Generator {
  Sources<double> sources;
  std::uint64_t seed = 0;
  double mass = 0;  // the mean, per body
  Vec3d centre{0, 0, 0};
  Vec3d velocity{0, 0, 0};
};

Generator make_uncentred_generator(const SimulationConfig& config);
Generator make_generator(const SimulationConfig& config);

// docs/measuring.md explains how work is counted.
Task drift_task(const SimulationConfig& config);
Task integrate_task(const SimulationConfig& config, bool packing);
Task pack_task(const SimulationConfig& config);

}  // namespace motes::gravity
