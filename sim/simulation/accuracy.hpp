#pragma once

#include <optional>

#include "sim/simulation/simulation.hpp"

// How far a simulation of gravity is from the truth. These take as long as many steps, and give nothing if the
// simulation's control cancels them.
namespace motes {

[[nodiscard]] bool supports_accuracy_check(const Model& model);

// Of the accelerations, relative to a float64 direct sum.
struct ForceError {
  double p50 = 0;
  double p99 = 0;
  double max = 0;
  std::int64_t sample = 0;  // how many bodies were checked
};

std::optional<ForceError> force_error(Simulation& simulation);

// Kinetic plus potential, in float64: by a direct sum for few bodies, and by a fine tree for many.
std::optional<double> total_energy(const Simulation& simulation, JobControl& control);

struct Accuracy {
  ForceError forces;
  double energy_drift = 0;  // since the start, relative, at the present G and softening
  double time = 0;
};

// Remembers the energy at the start, which it finds by making the scene again.
class AccuracyCheck {
 public:
  std::optional<Accuracy> measure(Simulation& simulation);

 private:
  SimulationConfig start_;
  std::optional<double> start_energy_;
};

}  // namespace motes
