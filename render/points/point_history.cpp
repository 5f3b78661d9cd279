#include "render/points/point_history.hpp"

#include <cmath>
#include <utility>

namespace motes {

float PointHistory::update(DrawParams& params, gl::Size size, const FeaturedBodies::ReadFirst& read_first) {
  const Scene& scene = *params.displayed->scene;
  const ScenePhysics& physics = scene.physics;
  const double seconds = params.displayed->time * physics.units.time /
                         (60 * physics.steps_per_frame * physics.parameters.time_step());
  const double elapsed = seconds - std::exchange(seconds_, seconds);
  const bool same_scene = std::exchange(scene_, scene.original()) == scene.original();
  const bool same_count = std::exchange(count_, params.count) == params.count;
  if (!same_scene || !same_count || elapsed < 0 || !params.auto_exposure) exposure.reset();
  featured.update(params, size, seconds, same_scene, read_first);

  // These trails are in screen space, so they are cleared when the camera moves more than slightly.
  const glm::mat4 moved = params.view_projection - std::exchange(view_projection_, params.view_projection);
  const float drift =
      glm::length(moved[0]) + glm::length(moved[1]) + glm::length(moved[3]) / params.focus_depth;
  const bool continues = elapsed >= 0 && same_scene && drift < 0.01F && params.trail_seconds > 0;
  return continues ? static_cast<float>(std::exp(-3 * elapsed / params.trail_seconds)) : 0;
}

}  // namespace motes
