#include "render/points/point_passes.hpp"

#include <algorithm>

namespace motes {
namespace {

void set_particle_uniforms(const gl::Program& program, const DrawParams& params) {
  program.set("slice_scale", params.slice_scale);
  params.globes.set_occluders(program);
}

// A sprite spreads its weight over many pixels, so it takes all that the sums have room for.
float weight_of(const DrawParams& params, bool as_sprites) {
  return as_sprites ? 0x1p32F / SplatView::max_depth_gain / static_cast<float>(params.count)
                    : splat_weight(params.count);
}

}  // namespace

void SpritePass::draw(const DrawParams& params, gl::Size size) const {
  program_.use();
  program_.set("view_projection", params.view_projection);
  program_.set("size", size);
  program_.set("focus_depth", params.focus_depth);
  program_.set("intensity", params.intensity);
  program_.set("radius", params.radius);
  program_.set("dust", params.dust);
  program_.set("palette", params.palette);
  set_particle_uniforms(program_, params);
  const gl::Blending blending(gl::Blend::add);
  params.vertices->draw(params.count);
}

void HighlightPass::draw(const DrawParams& params, const gl::Target& target) {
  target.bind_framebuffer();
  program_.use();
  program_.set("size", target.size());
  points_.assign(params.highlights);
  const gl::Blending blending(gl::Blend::add);
  points_.draw(gl::Primitive::points);
}

void SplatPass::splat(const DrawParams& params, gl::Size size, bool as_sprites) {
  if (size_ != size) {
    size_ = size;
    sums_.allocate(bytes_for(size_), gl::Usage::dynamic_copy);
    sums_.clear(bytes_for(size_));
  }
  sums_.bind(1);
  splat_.use();
  splat_.set("view_projection", params.view_projection);
  splat_.set("width", static_cast<unsigned>(size_.width));
  splat_.set("height", static_cast<unsigned>(size_.height));
  splat_.set("has_dust", params.dust > 0 ? 1 : 0);
  splat_.set("focus_depth", params.focus_depth);
  splat_.set("weight", weight_of(params, as_sprites));
  splat_.set("radius", as_sprites ? params.radius : 0);
  splat_.set("max_depth_gain", SplatView::max_depth_gain);
  splat_.set("high_contention", params.high_contention ? 1 : 0);
  set_particle_uniforms(splat_, params);
  splat_.set("bilinear", splats_bilinearly(params.count, size_) ? 1 : 0);
  params.vertices->for_each(params.count, [&](const gl::Buffer& buffer, std::int64_t first,
                                              std::int64_t count) {
    buffer.bind(0);
    splat_.set("first", static_cast<unsigned>(first));
    splat_.set("count", static_cast<unsigned>(count));
    gl::dispatch(std::min<std::int64_t>(gl::groups_for(count, 256), params.high_contention ? 2048 : 32'768));
  });
  gl::buffer_barrier();
}

void SplatPass::draw(const DrawParams& params, const gl::Target& target, bool as_sprites) {
  const bool fused = params.displayed->fused.has_value();
  if (!fused) splat(params, target.size(), as_sprites);
  fused ? params.vertices->splats().bind_sums(1) : sums_.bind(1);
  resolve_.use();
  resolve_.set("clears", fused ? 0 : 1);
  resolve_.set("intensity", params.intensity / weight_of(params, as_sprites));
  resolve_.set("dust", params.dust);
  resolve_.set("palette", params.palette);
  target.bind_as_image();
  gl::dispatch(gl::groups_for(target.size().width, 32), gl::groups_for(target.size().height, 8));
  gl::buffer_barrier();
  gl::image_barrier();
}

void PackedImagePass::draw(const DrawParams& params, const gl::Target& target) const {
  const gl::Program& program = pass_.use();
  program.set("first_pixel", int{leading_bytes / packed_pixel_bytes});
  program.set("intensity", params.intensity / splat_weight(params.count));
  program.set("dust", params.dust);
  program.set("palette", params.palette);
  params.vertices->splats().bind_packed_image(0);
  pass_.run(target);
}

}  // namespace motes
