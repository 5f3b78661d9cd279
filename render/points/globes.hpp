#pragma once

#include <glm/mat4x4.hpp>
#include <vector>

#include "render/gl/uniforms.hpp"

// The spheres among a point cloud: planets, moons and suns. They are ray-traced, hide the particles behind them
// and cast a shadow.
namespace motes {

struct PlacedGlobe {
  glm::vec3 centre;
  float radius;
  glm::vec3 colour;
  float glow;
  float bands;
};

struct Globes {
  std::vector<PlacedGlobe> all;  // the largest first
  std::size_t occluders = 0;     // how many of them hide particles
  glm::vec3 eye{0};
  glm::mat3 rays{1};            // from a pixel's (x, y, 1) to a direction whose depth is 1
  glm::vec4 light{0, 0, 1, 0};  // a position if w is 1, and a direction if it is 0
  glm::vec2 ring{0};            // the radii of a ring that shades the first globe

  // Sets `eye` and `rays`.
  void look_through(const glm::mat4& view_projection, gl::Size size);

  // The fraction of the light that reaches a point past the first globe.
  [[nodiscard]] float sunlight(const glm::vec3& point) const;

  // The fraction of a particle's light that is seen.
  [[nodiscard]] float visibility(const glm::vec3& point) const;

  // One globe's colour at a point of the image, and the fraction of the pixel that it covers.
  [[nodiscard]] glm::vec4 shade(const PlacedGlobe& globe, glm::vec2 pixel) const;

  // A bit for each globe that may come within `margin` pixels of a point of the image.
  [[nodiscard]] std::uint32_t within(glm::vec2 pixel, float margin) const;

  // The indices of `all`, from back to front.
  [[nodiscard]] std::vector<std::size_t> drawing_order() const;

  // The uniforms of shaders/points/visibility.glsl, and those that shaders/points/globes.glsl adds.
  void set_occluders(const gl::Uniforms& program) const;
  void set_surfaces(const gl::Uniforms& program) const;
};

}  // namespace motes
