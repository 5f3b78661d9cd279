#pragma once

#include <span>

#include "sim/core/body.hpp"

// Direct sums in float64, written independently of the force law so that they can check it.
namespace motes::gravity {

double potential_energy(std::span<const Body> bodies, double strength, double softening, int threads);

Vec3d reference_acceleration(std::span<const Body> bodies, std::size_t target, double strength,
                             double softening);

}  // namespace motes::gravity
