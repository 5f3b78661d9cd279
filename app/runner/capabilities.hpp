#pragma once

#include <optional>

#include "render/points/draw_params.hpp"
#include "sim/simulation/machine.hpp"

namespace motes {

// What the user has turned off with --disable, to see how Motes does without it.
struct Disabled {
  bool cuda = false;
  bool interop = false;
  bool compute_shaders = false;
  bool cpu_drawing = false;
  bool stage_timers = false;
  bool webgpu = false;
  bool graphs = false;
};

// What works on this machine, and why the rest does not. `probe_capabilities` finds out.
struct Capabilities {
  Machine machine;
  gl::Info opengl;
  RenderFeatures features;
  bool draws_on_device = false;  // OpenGL runs on the CUDA device
  std::optional<Limitation> no_interop;

  static Capabilities without_opengl(const Machine& machine) {
    return {machine, {}, {}, false, Limitation{"there is no OpenGL", ""}};
  }

  [[nodiscard]] bool has_opengl() const { return !opengl.renderer.empty(); }

  // Why a GPU backend cannot use a transfer mode for a model here, if it cannot.
  [[nodiscard]] std::optional<Limitation> limit_on(Backend backend, Transfer mode, const Model& model) const;

  // The one that `execution` is on, or else the one that it would switch to.
  [[nodiscard]] Backend gpu_backend_of(const ExecutionConfig& execution) const {
    return execution.on_gpu() ? execution.backend : machine.gpus().backend;
  }

  // Whether OpenGL draws on the processor that steps.
  [[nodiscard]] bool draws_on(const ExecutionConfig& execution) const;

  // The GPU backends that the user may choose: those with a device, and those that have yet to be looked for.
  [[nodiscard]] std::vector<Backend> offered_gpu_backends() const;

  // Where it must, replaces the transfer mode by the next fastest that works.
  [[nodiscard]] ExecutionConfig nearest_supported(ExecutionConfig execution, const Model& model) const;
};

// Whether OpenGL draws on this GPU through another API, which CUDA cannot see: under WSL2 the renderer is
// "D3D12 (NVIDIA GeForce ...)", and Zink's name is similar.
inline bool is_layered_on(const gl::Info& opengl, const DeviceInfo& gpu) {
  return opengl.renderer.find("(" + gpu.name + ")") != std::string::npos ||
         opengl.renderer.find("(" + gpu.name + " (") != std::string::npos;
}

Machine detect_machine(const Disabled& disabled, Machine::Search search);

// A count that can be stepped and drawn at 60 frames per second, with time to spare.
std::int64_t default_count(const Capabilities& capabilities, const ScenePointer& scene,
                           const ExecutionConfig& execution);

// For when the GPU has failed, or cannot run a scene. Where the count can change, it is reduced to the CPU's
// default.
SimulationConfig moved_to_cpu(const Capabilities& capabilities, SimulationConfig config);

}  // namespace motes
