#pragma once

#include <optional>

#include "render/gl/types.hpp"
#include "render/view/camera.hpp"
#include "sim/core/model.hpp"
#include "sim/core/splat.hpp"
#include "sim/solids/container.hpp"

namespace motes {

// How the sums that a GPU has splatted reach OpenGL: from a fused kernel, or as a copy.
enum class SumRoute : std::uint8_t { interop, packed_image };

// The view for which a GPU splats. Its image can be shown from no other.
struct FusedView {
  SumRoute route;
  Camera camera;
  glm::mat4 view_projection;
  gl::Size size;
  SplatView splat;
  bool high_contention;  // see DrawParams
};

// Describes the simulation state whose vertices are in the buffers.
struct DisplayedState {
  std::shared_ptr<const Scene> scene;
  std::int64_t count = 0;
  double time = 0;
  double container_clock = 0;
  ContainerPose container_pose = {};
  double radius = 0;  // of the largest particle, if they have a size
  Colouring colouring = Colouring::scene;
  bool has_lifetimes = false;           // so a particle may jump back to where it is emitted
  std::uint64_t serial = 0;             // changes with the contents
  std::optional<FusedView> fused = {};  // if set, the particles are already splatted, and few have vertices

  static DisplayedState of(const StepContext& step) {
    const State& state = step.state;
    return {step.config.scene,
            state.count,
            state.time,
            state.extra.as<ContainerState>().clock,
            state.extra.as<ContainerState>().pose,
            step.config.resolution().radius,
            step.colouring,
            step.config.model().family->has_lifetimes(step.config)};
  }
};

}  // namespace motes
