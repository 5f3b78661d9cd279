#pragma once

#include "render/gl/fullscreen_pass.hpp"
#include "render/points/draw_params.hpp"
#include "render/view/vertex_buffers.hpp"

// The passes that accumulate vertices into an HDR image, whose alpha is the optical depth of dust. Sprites and
// splats give the same total intensity at any count.
namespace motes {

// Soft round point sprites, for small counts (whose particles are large) and for OpenGL 3.3.
class SpritePass {
 public:
  // Adds to the current target.
  void draw(const DrawParams& params, gl::Size size) const;

 private:
  gl::Program program_{"sprite.vert", "sprite.frag"};
};

class HighlightPass {
 public:
  // Adds `params.highlights` to the target.
  void draw(const DrawParams& params, const gl::Target& target);

 private:
  gl::Program program_{"highlight.vert", "sprite.frag"};
  gl::Mesh points_{3, 3};
};

// Splats points with atomic adds in a compute shader: up to 100 times faster than sprites for large point
// clouds. It can also add a small sprite for each, with the same look as SpritePass.
class SplatPass {
 public:
  // One thread draws a whole sprite, so larger ones are left to the rasteriser.
  static constexpr float max_sprite_radius = 2;

  // Overwrites `target`, which must be RGBA32F. After a fused kernel it has only to resolve that kernel's sums.
  void draw(const DrawParams& params, const gl::Target& target, bool as_sprites = false);

  [[nodiscard]] static std::int64_t bytes_for(gl::Size size) {
    return size.pixels() * std::int64_t{SplatView::sums_per_pixel * sizeof(std::uint32_t)};
  }

 private:
  void splat(const DrawParams& params, gl::Size size, bool as_sprites);

  gl::Program splat_{"splat.comp"};
  gl::Program resolve_{"splat_resolve.comp"};
  gl::Buffer sums_;
  gl::Size size_;
};

// Resolves a packed image. It needs only OpenGL 3.3.
class PackedImagePass {
 public:
  explicit PackedImagePass(bool compute) : pass_("unpack_sums.glsl", compute) {}

  static bool is_needed(const DisplayedState& displayed) {
    return displayed.fused && displayed.fused->route == SumRoute::packed_image;
  }

  // Overwrites `target`, which must be RGBA32F.
  void draw(const DrawParams& params, const gl::Target& target) const;

 private:
  gl::FullscreenPass pass_;
};

}  // namespace motes
