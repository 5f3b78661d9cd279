#include "render/point_renderer.hpp"

#include <algorithm>

namespace motes {
namespace {

// Up to here sprites are quick, and large enough to look better than splats.
constexpr std::int64_t most_sprites = 100'000;

// Up to here a particle is large, and its trail is a thin line of its own.
constexpr std::int64_t most_with_thin_trails = 300;

}  // namespace

PointRenderer::PointRenderer(const gl::Info& info, gl::Timer& timer, RenderFeatures features)
    : info_(&info),
      timer_(&timer),
      persist_("persist.glsl", features.compute_shaders && !info.software),
      blur_("blur.glsl", features.compute_shaders && !info.software),
      develop_("develop.glsl", features.compute_shaders && !info.software) {
  if (features.compute_shaders) splats_.emplace();
  picture_.clear();
}

void PointRenderer::resize(gl::Size size) {
  light_ = gl::Target(size, GL_RGBA32F);
  picture_ = gl::Target(size, GL_RGBA8);
  trails_.clear();
  blurred_.clear();
  glow_.clear();
  for (int divisor = info_->software ? 4 : 2; blurred_.size() < 2 || size.height / divisor >= 8; divisor *= 2) {
    const gl::Size smaller{std::max(size.width / divisor, 1), std::max(size.height / divisor, 1)};
    blurred_.emplace_back(smaller, GL_RGBA32F).clear();
    glow_.emplace_back(smaller, GL_RGBA32F);
  }
  glow_.pop_back();
}

const char* PointRenderer::draw(const DrawParams& view, gl::Size size, float kept, Exposure& exposure) {
  if (blurred_.empty() || size != light_.size()) resize(size);
  // The last picture is finished, so reading it waits for nothing.
  if (view.self_exposing && exposure.adapted()) judge(exposure);

  const char* technique = nullptr;
  timer_->time(particles_task(view), [&] { technique = draw_particles(view); });
  const gl::Target* light = &light_;
  if (view.trail_seconds > 0) {
    timer_->time({Stage::draw, "trails"}, [&] { light = &draw_trails(view, kept); });
  } else {
    trails_.clear();
  }
  timer_->time({Stage::draw, "glow"}, [&] { draw_glow(*light); });
  if (view.self_exposing && !exposure.adapted()) judge(exposure);

  timer_->time({Stage::draw, "tone map"}, [&] {
    const gl::Program& program = develop_.use();
    program.set("glow", 1);
    program.set("gain", gain_of(view, exposure));
    program.set("as_density", view.density_palette ? 1 : 0);
    program.set("high_contrast", view.style.high_contrast ? 1 : 0);
    program.set("palette", view.density_palette.value_or(view.palette));
    glow_.front().read_from(1);
    light->read_from(0);
    develop_.run(picture_);
  });
  return technique;
}

void PointRenderer::copy_to(const Surface& surface) const {
  surface.draw_to();
  picture_.copy_to_current(surface.size());
}

const char* PointRenderer::draw_particles(const DrawParams& view) {
  if (splats_ && view.count > most_sprites &&
      SplatPass::bytes_for(light_.size()) <= info_->largest_storage_block) {
    splats_->draw(view, light_);
    return "compute splats";
  }
  light_.clear();
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  sprites_.draw(view, light_.size());
  glDisable(GL_BLEND);
  return "sprites";
}

// Returns the light with the trails in it.
const gl::Target& PointRenderer::draw_trails(DrawParams view, float kept) {
  while (trails_.size() < 2) trails_.emplace_back(light_.size(), GL_RGBA32F).clear();
  const auto persist = [&](const gl::Target& light, const gl::Target& before, float share,
                           const gl::Target& to) {
    const gl::Program& program = persist_.use();
    program.set("before", 1);
    program.set("kept", share);
    before.read_from(1);
    light.read_from(0);
    persist_.run(to);
  };
  if (view.count > most_with_thin_trails) {
    std::swap(trails_[0], trails_[1]);
    persist(light_, trails_[1], kept, trails_[0]);
    return trails_[0];
  }
  // A few bodies are bright and large, and would leave broad smears.
  trails_[1].clear();
  view.light *= 0.003F;
  view.radius *= 0.3F;
  glEnable(GL_BLEND);
  glBlendEquation(GL_MAX);
  sprites_.draw(view, light_.size());
  glBlendEquation(GL_FUNC_ADD);
  glDisable(GL_BLEND);
  if (trails_.size() < 3) trails_.emplace_back(light_.size(), GL_RGBA32F);
  std::swap(trails_[0], trails_[2]);
  persist(trails_[1], trails_[2], kept, trails_[0]);
  persist(light_, trails_[0], 1, trails_[1]);
  return trails_[1];
}

// Blurs down through the sizes and mixes them on the way back up.
void PointRenderer::draw_glow(const gl::Target& light) const {
  const gl::Program& program = blur_.use();
  program.set("own", 1);
  program.set("reach", 1.0F);
  program.set("own_share", 0.0F);
  light.read_from(1);
  for (std::size_t level = 0; level < blurred_.size(); ++level) {
    (level == 0 ? light : blurred_[level - 1]).read_from(0);
    blur_.run(blurred_[level]);
  }
  program.set("reach", 0.6F);
  program.set("own_share", 0.4F);
  for (std::size_t level = glow_.size(); level-- > 0;) {
    blurred_[level].read_from(1);
    (level + 1 == glow_.size() ? blurred_.back() : glow_[level + 1]).read_from(0);
    blur_.run(glow_[level]);
  }
}

void PointRenderer::judge(Exposure& exposure) const {
  const auto small = std::ranges::find_if(
      blurred_, [](const gl::Target& level) { return level.size().height <= Exposure::judged_height; });
  std::vector<glm::vec3> image(static_cast<std::size_t>(small->size().pixels()));
  glBindFramebuffer(GL_READ_FRAMEBUFFER, small->framebuffer());
  glReadPixels(0, 0, small->size().width, small->size().height, GL_RGB, GL_FLOAT, image.data());
  exposure.adapt_to(image);
}

}  // namespace motes
