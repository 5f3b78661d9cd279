#pragma once

#include <optional>
#include <span>

#include "sim/models/gravity/law.hpp"

// The potential energy as a float64 direct sum with G = 1, over each pair once. Coincident bodies without
// softening exert no force on each other, and add no energy. These return nothing if cancelled.
namespace motes::gravity {

std::optional<double> cpu_pair_potential(std::span<const PointMass<double>> points, double softening,
                                         int threads, const JobControl& control);

// On the calling thread's current device. Only in builds with CUDA.
std::optional<double> gpu_pair_potential(std::span<const PointMass<double>> points, double softening,
                                         const JobControl& control);

// m / sqrt(|d|^2 + e^2)
MOTES_HD double potential_at(const Vec3d& position, const PointMass<double>& source, double softening_squared) {
  const double squared = length_squared_plus(source.position - position, softening_squared);
  return squared == 0 ? 0 : source.mass * inverse_sqrt(squared);
}

}  // namespace motes::gravity
