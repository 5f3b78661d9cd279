#include "render/points/point_renderer.hpp"

#include <algorithm>

namespace motes {

PointRenderer::PointRenderer(const gl::Info& info, gl::Timer& timer, RenderFeatures features)
    : info_(&info),
      timer_(&timer),
      computes_sprites_(!features.cpu_drawing),
      composite_pass_("composite.glsl", features.compute_shaders && !info.software),
      trails_pass_("trails.glsl", features.compute_shaders && !info.software),
      bloom_pass_("bloom.glsl", features.compute_shaders && !info.software),
      tone_map_pass_("tone_map.glsl", features.compute_shaders && !info.software) {
  if (features.compute_shaders) splats_.emplace();
  image_.clear();
}

void PointRenderer::resize(gl::Size size) {
  hdr_ = gl::Target(size, gl::Format::rgba32f);
  image_ = gl::Target(size, gl::Format::rgba8);
  composited_.reset();
  trails_.clear();
  downsampled_.clear();
  bloom_.clear();
  for (int divisor = info_->software ? 4 : 2; downsampled_.size() < 2 || size.height / divisor >= 8;
       divisor *= 2) {
    const gl::Size smaller{std::max(size.width / divisor, 1), std::max(size.height / divisor, 1)};
    downsampled_.emplace_back(smaller, gl::Format::rgba32f).clear();
    bloom_.emplace_back(smaller, gl::Format::rgba32f);
  }
  bloom_.pop_back();
}

const char* PointRenderer::draw(const DrawParams& params, gl::Size size, float decay, Exposure& exposure) {
  if (downsampled_.empty() || size != hdr_.size()) resize(size);
  // The previous frame has finished, so reading it back does not stall.
  if (params.auto_exposure && exposure.adapted()) meter_exposure(exposure);

  const char* technique = nullptr;
  timer_->time(particles_task(params), [&] { technique = draw_particles(params); });
  const gl::Target* hdr = &hdr_;
  if (params.dust > 0 || !params.globes.all.empty())
    timer_->time({Stage::draw, "dust and globes"}, [&] { hdr = &composite(params); });
  if (!params.highlights.empty())
    timer_->time({Stage::draw, "highlights"}, [&] { highlights_.draw(params, *hdr); });
  if (params.trail_seconds > 0) {
    timer_->time({Stage::draw, "trails"}, [&] { hdr = &draw_trails(params, *hdr, decay); });
  } else {
    streaks_.reset();
    trails_.clear();
  }
  timer_->time({Stage::draw, "glow"}, [&] { draw_bloom(*hdr); });
  if (params.auto_exposure && !exposure.adapted()) meter_exposure(exposure);

  timer_->time({Stage::draw, "tone map"}, [&] {
    const gl::Program& program = tone_map_pass_.use();
    program.set("bloom", 1);
    program.set("bloom_weight", params.bloom);
    program.set("gain", exposure_gain(params, exposure));
    program.set("as_density", params.density_palette ? 1 : 0);
    program.set("high_contrast", params.style.high_contrast ? 1 : 0);
    program.set("palette", params.density_palette.value_or(params.palette));
    bloom_.front().bind_texture(1);
    hdr->bind_texture(0);
    tone_map_pass_.run(image_);
  });
  return technique;
}

const char* PointRenderer::draw_particles(const DrawParams& params) {
  if (PackedImagePass::is_needed(*params.displayed)) {
    if (!packed_image_) packed_image_.emplace(splats_ && !info_->software);
    packed_image_->draw(params, hdr_);
    return "WebGPU splats";
  }
  if (splats_ && prefers_splats(params.count, hdr_.size(), *info_)) {
    splats_->draw(params, hdr_);
    return params.displayed->fused ? "fused splats" : "compute splats";
  }
  if (splats_ && computes_sprites_ && params.count <= max_sprites &&
      params.radius <= SplatPass::max_sprite_radius &&
      SplatPass::bytes_for(hdr_.size()) <= info_->max_storage_block_bytes) {
    splats_->draw(params, hdr_, true);
    return "compute sprites";
  }
  hdr_.clear();
  sprites_.draw(params, hdr_.size());
  return "sprites";
}

const gl::Target& PointRenderer::composite(const DrawParams& params) {
  if (!composited_) composited_.emplace(hdr_.size(), gl::Format::rgba32f);
  const gl::Program& program = composite_pass_.use();
  program.set("dust_blur", static_cast<float>(params.dust_blur));
  params.globes.set_surfaces(program);
  hdr_.bind_texture(0);
  composite_pass_.run(*composited_);
  return *composited_;
}

// Returns the HDR image with the trails added.
const gl::Target& PointRenderer::draw_trails(const DrawParams& params, const gl::Target& hdr, float decay) {
  while (trails_.size() < 2) trails_.emplace_back(hdr_.size(), gl::Format::rgba32f).clear();
  std::swap(trails_[0], trails_[1]);
  const gl::Program& program = trails_pass_.use();
  program.set("previous", 1);
  program.set("decay", decay);
  trails_[1].bind_texture(1);
  hdr.bind_texture(0);
  trails_pass_.run(trails_[0]);
  if (params.count <= StreakPass::max_count && !params.displayed->scene->model().reorders()) {
    trails_[0].bind_framebuffer();
    (streaks_ ? *streaks_ : streaks_.emplace()).draw(params, decay);
  } else {
    streaks_.reset();
  }
  return trails_[0];
}

// Downsamples through the pyramid, then upsamples, mixing in each level.
void PointRenderer::draw_bloom(const gl::Target& hdr) const {
  const gl::Program& program = bloom_pass_.use();
  program.set("detail", 1);
  program.set("tap_offset", 1.0F);
  program.set("detail_weight", 0.0F);
  hdr.bind_texture(1);
  for (std::size_t level = 0; level < downsampled_.size(); ++level) {
    (level == 0 ? hdr : downsampled_[level - 1]).bind_texture(0);
    bloom_pass_.run(downsampled_[level]);
  }
  program.set("tap_offset", 0.6F);
  program.set("detail_weight", 0.4F);
  for (std::size_t level = bloom_.size(); level-- > 0;) {
    downsampled_[level].bind_texture(1);
    (level + 1 == bloom_.size() ? downsampled_.back() : bloom_[level + 1]).bind_texture(0);
    bloom_pass_.run(bloom_[level]);
  }
}

void PointRenderer::meter_exposure(Exposure& exposure) const {
  const auto metered = std::ranges::find_if(
      downsampled_, [](const gl::Target& level) { return level.size().height <= Exposure::metering_height; });
  std::vector<glm::vec3> image(static_cast<std::size_t>(metered->size().pixels()));
  metered->read(&image.front().r, 3);
  exposure.adapt_to(image);
}

}  // namespace motes
