#pragma once

#include "render/points/featured_bodies.hpp"

namespace motes {

// What the pictures of a point cloud carry from one frame to the next: the exposure, and the trails.
class PointHistory {
 public:
  Exposure exposure;
  FeaturedBodies featured;

  // Adds the globes and the highlights to `params`. Returns the factor by which the previous image's trails
  // fade.
  float update(DrawParams& params, gl::Size size, const FeaturedBodies::ReadFirst& read_first);

  // The next picture starts afresh.
  void clear() { *this = {}; }

 private:
  const Scene* scene_ = nullptr;
  std::int64_t count_ = 0;
  double seconds_ = 0;
  glm::mat4 view_projection_{};
};

}  // namespace motes
