#pragma once

#include <functional>

#include "render/gl/clear_pass.hpp"
#include "render/points/draw_params.hpp"
#include "render/view/vertex_buffers.hpp"

namespace motes {

// Draws many spheres of a few pixels each with a compute shader. The hardware rasteriser is slow at such small
// primitives, above all on a data-centre GPU.
class SmallSpheres {
 public:
  // Binds a program and sets the uniforms of shaders/scenery/lighting.glsl.
  using Bind = std::function<void(const gl::Program&)>;

  // One thread draws a whole sphere, so none may be large.
  static bool suits(std::int64_t count, float max_pixel_radius) {
    return count >= 50'000 && max_pixel_radius <= 12;
  }

  // Draws every `stride`-th particle into the bound target, with its depth test. Unless `lit`, only the depths
  // are right.
  void draw(const DrawParams& params, gl::Size size, int stride, bool lit, const Bind& bind);

 private:
  gl::ClearPass clear_;
  gl::Program rasterise_{"small_spheres.comp"};
  gl::Program merge_{"fullscreen.vert", "small_spheres.frag"};
  gl::Buffer pixels_;
  gl::VertexArray no_attributes_;
  std::int64_t capacity_ = 0;  // in pixels
};

}  // namespace motes
