#pragma once

#include <array>
#include <cstdint>

#include "sim/core/model.hpp"

// What every model of self-gravity shares: all but the way that forces are summed.
namespace motes::gravity {

inline constexpr std::string_view family = "gravity";

enum class Integrator : std::uint8_t { leapfrog, symplectic_euler, euler };

inline constexpr std::array<std::string_view, 3> integrator_names{"leapfrog", "symplectic-euler", "euler"};

inline constexpr std::array parameters{
    ParameterSpec{.name = "dt",
                  .unit = "time",
                  .help = "The length of a step",
                  .initial = 0.01,
                  .low = 1e-100,
                  .high = 1e100,
                  .slider = Slider::relative,
                  .slider_low = 0.1,
                  .slider_high = 10},
    ParameterSpec{.name = "G",
                  .help = "The gravitational constant",
                  .initial = 1,
                  .high = 1e100,
                  .slider = Slider::relative,
                  .slider_low = 0.1,
                  .slider_high = 10},
    ParameterSpec{.name = "softening",
                  .unit = "length",
                  .help = "The Plummer length, within which gravity weakens",
                  .high = 1e100,
                  .slider = Slider::relative,
                  .slider_low = 0.1,
                  .slider_high = 10},
    ParameterSpec{.name = "integrator",
                  .help = "Leapfrog is second order, the others first; Euler gains energy",
                  .choices = integrator_names},
};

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
Params<T> make_params(const Setup& setup);

// How the sources' particles are made. The whole has a mass of 1, and its centre rests at the origin.
struct Recipe {
  Sources<double> sources;
  std::uint64_t seed = 0;
  double mass = 0;  // of each, on average
  Vec3d offset{0, 0, 0};
  Vec3d drift{0, 0, 0};
};

Recipe make_uncentred_recipe(const Setup& setup);
Recipe make_recipe(const Setup& setup);

// docs/measuring.md explains the counting.
Task drift_task(const Setup& setup);
Task integrate_task(const Setup& setup, bool packing);
Task pack_task(const Setup& setup);

}  // namespace motes::gravity
