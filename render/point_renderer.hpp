#pragma once

#include <vector>

#include "render/exposure.hpp"
#include "render/pixel_pass.hpp"
#include "render/point_passes.hpp"
#include "render/surface.hpp"
#include "render/timer.hpp"

namespace motes {

// Particles that shine, drawn by shaders: into an HDR image, then trails, glow and tones.
class PointRenderer {
 public:
  PointRenderer(const gl::Info& info, gl::Timer& timer, RenderFeatures features);

  // `kept` is the share of the last picture's trails that is left. Returns the technique's name.
  const char* draw(const DrawParams& view, gl::Size size, float kept, Exposure& exposure);
  void copy_to(const Surface& surface) const;

 private:
  void resize(gl::Size size);
  const char* draw_particles(const DrawParams& view);
  const gl::Target& draw_trails(DrawParams view, float kept);
  void draw_glow(const gl::Target& light) const;
  void judge(Exposure& exposure) const;

  const gl::Info* info_;
  gl::Timer* timer_;
  SpritePass sprites_;
  std::optional<SplatPass> splats_;
  gl::PixelPass persist_, blur_, develop_;

  gl::Target light_{{1, 1}, GL_RGBA32F};
  gl::Target picture_{{1, 1}, GL_RGBA8};
  std::vector<gl::Target> trails_;   // the newest first
  std::vector<gl::Target> blurred_;  // each half the size of the one before
  std::vector<gl::Target> glow_;     // those, each mixed with the smaller ones
};

}  // namespace motes
