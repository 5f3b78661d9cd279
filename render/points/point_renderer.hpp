#pragma once

#include <vector>

#include "render/gl/fullscreen_pass.hpp"
#include "render/gl/timer.hpp"
#include "render/points/exposure.hpp"
#include "render/points/point_passes.hpp"
#include "render/points/streaks.hpp"

namespace motes {

// Draws emissive point clouds with shaders: accumulation in an HDR image, then dust, globes, trails, bloom and
// tone mapping.
class PointRenderer {
 public:
  PointRenderer(const gl::Info& info, gl::Timer& timer, RenderFeatures features);

  static bool prefers_splats(std::int64_t count, gl::Size size, const gl::Info& info) {
    return count > max_sprites && SplatPass::bytes_for(size) <= info.max_storage_block_bytes;
  }

  // `decay` is the factor by which the previous frame's trails fade. Returns the technique's name.
  const char* draw(const DrawParams& params, gl::Size size, float decay, Exposure& exposure);
  [[nodiscard]] const gl::Target& image() const { return image_; }

 private:
  void resize(gl::Size size);
  const char* draw_particles(const DrawParams& params);
  const gl::Target& composite(const DrawParams& params);
  const gl::Target& draw_trails(const DrawParams& params, const gl::Target& hdr, float decay);
  void draw_bloom(const gl::Target& hdr) const;
  void meter_exposure(Exposure& exposure) const;

  const gl::Info* info_;
  gl::Timer* timer_;
  bool computes_sprites_;  // software OpenGL rasterises them faster
  SpritePass sprites_;
  std::optional<SplatPass> splats_;
  std::optional<PackedImagePass> packed_image_;
  HighlightPass highlights_;
  std::optional<StreakPass> streaks_;
  gl::FullscreenPass composite_pass_, trails_pass_, bloom_pass_, tone_map_pass_;

  gl::Target hdr_{{1, 1}, gl::Format::rgba32f};
  std::optional<gl::Target> composited_;
  gl::Target image_{{1, 1}, gl::Format::rgba8};
  std::vector<gl::Target> trails_;       // the newest first
  std::vector<gl::Target> downsampled_;  // the bloom pyramid: each level is half the size of the previous one
  std::vector<gl::Target> bloom_;        // each of those levels, mixed with the smaller ones
};

}  // namespace motes
