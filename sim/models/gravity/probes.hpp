#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/core/body.hpp"
#include "sim/core/model.hpp"

// The accelerations at a few thousand positions due to any number of bodies, as a float64 direct sum with G
// = 1. It checks the models, so it shares no code with their force laws. A body exerts no force at its own
// position. These return nothing if cancelled.
namespace motes::gravity {

std::optional<std::vector<Vec3d>> cpu_probe_accelerations(std::span<const Body> bodies,
                                                          std::span<const Vec3d> probes, double softening,
                                                          int threads, JobControl& control);

// On the calling thread's current device. Only in builds with CUDA.
std::optional<std::vector<Vec3d>> gpu_probe_accelerations(std::span<const Body> bodies,
                                                          std::span<const Vec3d> probes, double softening,
                                                          JobControl& control);

}  // namespace motes::gravity
