#pragma once

#include <optional>

#include "render/renderer.hpp"
#include "sim/simulation/machine.hpp"

namespace motes {

// What the user has turned off, to see how Motes does without it.
struct Disabled {
  bool cuda = false;
  bool interop = false;
  bool compute_shaders = false;
  bool cpu_drawing = false;
  bool stage_timers = false;
};

// What works here, and why the rest does not.
struct Capabilities {
  Machine machine;
  gl::Info opengl;
  RenderFeatures features;
  bool draws_on_device = false;  // OpenGL's memory is the CUDA device's
  std::optional<Limitation> no_interop;

  // Needs a current context.
  static Capabilities probe(const Machine& machine, const gl::Info& opengl, int device,
                            const Disabled& disabled);

  static Capabilities without_opengl(const Machine& machine) {
    return {machine, {}, {}, false, Limitation{"there is no OpenGL", ""}};
  }

  [[nodiscard]] bool has_opengl() const { return !opengl.renderer.empty(); }

  // The nearest path that works: pinned copies in place of interop, if need be.
  [[nodiscard]] ExecutionConfig nearest_supported(ExecutionConfig execution) const;
};

Machine detect_machine(const Disabled& disabled, bool wants_gpu);

// A count that this path steps, and this renderer draws, with time to spare at 60 frames a second.
std::int64_t default_count(const Capabilities& capabilities, const Model& model,
                           const ExecutionConfig& execution);

// For when the GPU has failed: with no more particles than are comfortable there, where the count can change.
SimulationConfig moved_to_cpu(const Capabilities& capabilities, SimulationConfig config);

}  // namespace motes
