#pragma once

#include "app/cli/options.hpp"
#include "sim/scenes/open.hpp"

// A student's .cu or .cpp file, given where a scene or particle file could be.
namespace motes::cli {

bool names_kernel(const FileOptions& options);

// The kernel's scene and backend, under Motes's own model. Nothing is compiled. Throws InputError if the kernel
// could not run with these options on this machine.
SimulationConfig resolve_kernel_scene(const SimulationOptions& options, const Machine& machine);

// The same under the student's kernel, which is checked first. Throws std::runtime_error if it fails.
SimulationConfig resolve_checked_kernel(const SimulationOptions& options, const Machine& machine,
                                        OpenedFile* opened);

}  // namespace motes::cli
