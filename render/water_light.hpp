#pragma once

#include "render/container_view.hpp"
#include "render/pixel_pass.hpp"

namespace motes {

// A map of the tank from above: the ripples on the water, and the sunlight that reaches the bottom, with its
// caustics and shadows.
class WaterLight {
 public:
  // The map has about `texels` texels.
  WaterLight(bool compute, double texels) : pass_("water_light.glsl", compute), texels_(texels) {}

  // `depths` holds the depth of the water, across the container's floor.
  void draw(const ContainerView& view, const gl::Target& depths);

  // Binds a program that includes shaders/tank_shading.glsl, and sets its uniforms.
  void bind(const ContainerView& view, const gl::Program& program) const;

 private:
  gl::PixelPass pass_;
  double texels_;
  gl::Target map_{{1, 1}, GL_RGBA16F};
};

}  // namespace motes
