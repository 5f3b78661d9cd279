#pragma once

#include <array>
#include <glm/mat4x4.hpp>
#include <optional>

#include "render/exposure.hpp"
#include "render/program.hpp"
#include "render/vertex_buffers.hpp"

// The two passes that accumulate vertices into an HDR image. Both give the same total intensity at any count.
namespace motes {

// What the renderer may use besides point sprites.
struct RenderFeatures {
  bool compute_shaders = false;
  bool cpu_drawing = false;  // for software OpenGL; also turns off the full-screen effects for spheres
};

// The user's display options.
struct RenderStyle {
  bool trails = false;
  bool water_particles = false;
  bool high_contrast = false;  // for a washed-out projector

  bool operator==(const RenderStyle&) const = default;
};

struct DrawParams {
  using Palette = std::array<glm::vec3, 4>;

  const VertexBuffers* vertices;
  std::int64_t count;  // the number of vertices to draw
  glm::mat4 view_projection;
  float focus_depth;
  float intensity;  // of one particle at focus_depth, summed over its pixels
  float radius;     // of a sprite at focus_depth, in pixels; it fades to zero at three radii
  RenderStyle style;
  double trail_seconds;
  bool auto_exposure;
  bool high_contention;  // the scene covers few pixels, so atomic adds often collide
  Palette palette{};
  std::optional<Palette> density_palette = {};  // set when showing density instead of colour
};

inline Task particles_task(const DrawParams& params) {
  return {Stage::draw, "particles", {.bytes = static_cast<double>(params.count) * sizeof(ParticleVertex)}};
}

inline float exposure_gain(const DrawParams& params, const Exposure& exposure) {
  return exposure.gain() * (params.style.high_contrast ? 5.0F : 1.0F);
}

// Draws every `stride`-th vertex as a point, with the bound program.
void draw_points(const DrawParams& params, const gl::Object<gl::Kind::vertex_array>& vertex_array,
                 int stride = 1);

// Soft round point sprites, for small counts (whose particles are large) and for OpenGL 3.3.
class SpritePass {
 public:
  // Blends into the current target.
  void draw(const DrawParams& params, gl::Size size) const;

 private:
  gl::Program program_{"sprite.vert", "sprite.frag"};
  gl::Object<gl::Kind::vertex_array> vertex_array_;
};

// Splats points with atomic adds in a compute shader: up to 100 times faster than sprites for large point
// clouds.
class SplatPass {
 public:
  // Overwrites `target`, which must be RGBA32F.
  void draw(const DrawParams& params, const gl::Target& target);

  [[nodiscard]] static std::int64_t bytes_for(gl::Size size) { return size.pixels() * 16; }

 private:
  gl::Program splat_{"splat.comp"};
  gl::Program resolve_{"splat_resolve.comp"};
  gl::Object<gl::Kind::buffer> sums_;
  gl::Size size_;
};

}  // namespace motes
