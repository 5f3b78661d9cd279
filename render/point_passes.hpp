#pragma once

#include <array>
#include <glm/mat4x4.hpp>
#include <optional>

#include "render/exposure.hpp"
#include "render/program.hpp"
#include "render/vertex_buffers.hpp"

// The two ways to turn records into light. Both add up the same total, whatever the count.
namespace motes {

// What the renderer may use besides sprites.
struct RenderFeatures {
  bool compute_shaders = false;
  bool cpu_drawing = false;  // OpenGL is software, so effects that cost a pass over the pixels are left out too
};

// What the user has chosen.
struct RenderStyle {
  bool trails = false;
  bool water_particles = false;
  bool high_contrast = false;  // for a washed-out projector

  bool operator==(const RenderStyle&) const = default;
};

struct DrawParams {
  using Palette = std::array<glm::vec3, 4>;

  const VertexBuffers* vertices;
  std::int64_t count;  // how many of them to draw
  glm::mat4 view_projection;
  float focus_depth;
  float light;   // of one particle at that depth, summed over the pixels
  float radius;  // of a sprite there, in pixels. Its light ends at three of them
  RenderStyle style;
  double trail_seconds;
  bool self_exposing;
  bool crowded;  // the scene is small in the picture
  Palette palette{};
  std::optional<Palette> density_palette = {};  // if the amount of light is to be shown, and not its colour
};

inline Task particles_task(const DrawParams& view) {
  return {Stage::draw, "particles", {.bytes = static_cast<double>(view.count) * sizeof(ParticleVertex)}};
}

inline float gain_of(const DrawParams& view, const Exposure& exposure) {
  return exposure.gain() * (view.style.high_contrast ? 5.0F : 1.0F);
}

// Draws every `stride`-th record as a point, with the program in use.
void draw_points(const DrawParams& view, const gl::Object<gl::Kind::vertex_array>& layout, int stride = 1);

// Rasterised soft discs, for few or large particles and for OpenGL 3.3.
class SpritePass {
 public:
  // Blends into the current target.
  void draw(const DrawParams& view, gl::Size size) const;

 private:
  gl::Program program_{"sprite.vert", "sprite.frag"};
  gl::Object<gl::Kind::vertex_array> layout_;
};

// Atomic additions from a compute shader, which for large clouds is up to 100 times faster.
class SplatPass {
 public:
  // Overwrites `target`, which must be RGBA32F.
  void draw(const DrawParams& view, const gl::Target& target);

  [[nodiscard]] static std::int64_t bytes_for(gl::Size size) { return size.pixels() * 16; }

 private:
  gl::Program splat_{"splat.comp"};
  gl::Program resolve_{"resolve.comp"};
  gl::Object<gl::Kind::buffer> sums_;
  gl::Size size_;
};

}  // namespace motes
