#pragma once

#include <array>
#include <cstdint>

#include "sim/core/model.hpp"

// What every model of self-gravity shares: all but the way that forces are summed.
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
  T heaviest;  // of the scene's bodies; 0 if they are all alike
  std::int64_t count;
};

template <class T>
Params<T> make_params(const SimulationConfig& config);

// How the sources' particles are made. The whole has a mass of 1, and its centre rests at the origin.
struct Recipe {
  Sources<double> sources;
  std::uint64_t seed = 0;
  double mass = 0;  // of each, on average
  Vec3d offset{0, 0, 0};
  Vec3d drift{0, 0, 0};
};

Recipe make_uncentred_recipe(const SimulationConfig& config);
Recipe make_recipe(const SimulationConfig& config);

// docs/measuring.md explains the counting.
Task drift_task(const SimulationConfig& config);
Task integrate_task(const SimulationConfig& config, bool packing);
Task pack_task(const SimulationConfig& config);

}  // namespace motes::gravity
