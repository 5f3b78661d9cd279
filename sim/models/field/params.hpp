#pragma once

#include <cstdint>

#include "sim/core/model.hpp"

namespace motes::field {

Model make_model();

template <class T>
struct Timestep {
  T dt;
  T damping;  // exp(-drag dt)
};

// The force law's constants during one step. A well is an attractor at one instant.
template <class T>
struct Params {
  struct Well {
    Vec3<T> position;
    T pull;  // G M
    T softening_squared;
  };

  Timestep<T> step;
  Well wells[Attractor::max_count];      // half-way through the step
  Well end_wells[Attractor::max_count];  // at its end
  int well_count;
  T gravity;
  T drag;
  T swirl;
  bool has_floor;
  T bounce;

  T lifetime;           // 0 if particles live for ever
  std::uint64_t clock;  // lifetimes elapsed by the end of the step, times 2^32
  T age_step;           // this step as a fraction of a lifetime
  Sources<T> sources;
  std::uint64_t seed;

  Colouring colouring;
  T typical;
};

// For the step that starts at the state's time; or, with `stepping` false, for that instant itself.
template <class T>
Params<T> make_params(const StepContext& context, bool stepping);

// How new particles are cloned from the existing ones when the count grows.
struct Growth {
  std::int64_t period = 0;  // particle i copies particle i % period; 0 emits a new one
  double jitter = 0;
};

Growth plan_growth(const StepContext& context);

Task integrate_task(const SimulationConfig& config, std::int64_t particles, bool packing);
Task pack_task(const SimulationConfig& config, std::int64_t particles);

std::unique_ptr<Stepper> make_cpu(const SimulationConfig& config);
std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config);

}  // namespace motes::field
