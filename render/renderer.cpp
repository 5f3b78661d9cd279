#include "render/renderer.hpp"

#include <algorithm>
#include <cmath>

namespace motes {
namespace {

// Up to here sprites are quick, and large enough to look better than splats.
constexpr std::int64_t most_sprites = 100'000;

// The scene as a whole gives the same light at any count, and a surface is as bright near as far.
CloudView view_of(const RecordBuffers& records, const Camera& camera, gl::Size size,
                  const glm::mat4& view_projection, std::int64_t count) {
  const Look& look = records.shown().scene->look;
  const double span = size.height * camera.magnification();
  CloudView view{&records,
                 count,
                 view_projection,
                 static_cast<float>(camera.distance()),
                 static_cast<float>(0.06 * look.exposure * span * span / static_cast<double>(count)),
                 {}};
  std::ranges::transform(look.palette, view.palette.begin(),
                         [](const Vec3d& rgb) { return glm::vec3(rgb.x, rgb.y, rgb.z); });
  return view;
}

// Fewer particles are larger, so that their light is not lost in a few white pixels.
float sprite_radius(const Camera& camera, gl::Size size, std::int64_t count) {
  const double zoom = std::clamp(camera.magnification(), 0.3, 2.5);
  return static_cast<float>(0.012 * size.height * zoom * std::pow(static_cast<double>(count), -0.27));
}

}  // namespace

Renderer::Renderer(const Surface& surface, gl::Timer& timer, Techniques techniques)
    : surface_(&surface), timer_(&timer), techniques_(techniques) {
  if (techniques.compute_shaders) splats_.emplace();
  if (techniques.cpu_drawing) software_.emplace();
}

void Renderer::resize(gl::Size size) {
  light_ = gl::Target(size, GL_RGBA32F);
  light_.clear();
  trails_.reset();
  glow_.clear();
  const int first_divisor = surface_->info().software ? 4 : 2;
  for (int divisor = first_divisor; glow_.empty() || size.height / divisor >= 8; divisor *= 2) {
    glow_
        .emplace_back(gl::Size{std::max(size.width / divisor, 1), std::max(size.height / divisor, 1)},
                      GL_RGBA32F)
        .clear();
  }
  last_ = {};
}

void Renderer::draw(const RecordBuffers& records, const Camera& camera, std::int64_t limit) {
  const gl::Size size = surface_->size();
  if (glow_.empty() || size != light_.size()) resize(size);
  const Shown& shown = records.shown();
  const Inputs now{shown.serial, camera.view_projection(static_cast<double>(size.width) / size.height),
                   std::min(shown.count, limit), shown.time};
  const bool changed = now.serial != last_.serial || now.view_projection != last_.view_projection;
  if (shown.scene && shown.scene->look.material != Material::light && shown.scene->container) {
    if (!matter_) matter_.emplace(*timer_, techniques_);
    if (changed && !records.mapped()) {
      technique_ = matter_->draw(view_of(records, camera, size, now.view_projection, now.count), camera, size);
      last_ = now;
    }
    timer_->time({Stage::draw, "copy"}, [&] { matter_->copy_to(*surface_); });
    return;
  }
  if (changed && now.count > 0 && !records.mapped()) {
    const CloudView view = view_of(records, camera, size, now.view_projection, now.count);
    const float radius = sprite_radius(camera, size, now.count);
    const Task particles{
        Stage::draw, "particles", {.bytes = static_cast<double>(now.count) * sizeof(DrawRecord)}};
    in_software_ = software_ && shown.scene->look.trail_seconds == 0;
    if (software_ && in_software_) {
      technique_ = "CPU splats";
      timer_->time(particles, [&] { software_->splat(view, size, radius); });
      timer_->time({Stage::draw, "glow and tones"}, [&] { software_->develop(); });
    } else {
      timer_->time(particles, [&] { draw_particles(view, radius, now); });
      timer_->time({Stage::draw, "glow"}, [&] { draw_glow(); });
    }
    last_ = now;
  }
  if (software_ && in_software_) {
    timer_->time({Stage::draw, "copy"}, [&] { software_->copy_to(*surface_); });
  } else {
    timer_->time({Stage::draw, "tone map"}, [&] { compose(); });
  }
}

void Renderer::draw_particles(const CloudView& view, float radius, const Inputs& now) {
  const gl::Size size = light_.size();
  if (splats_ && now.count > most_sprites &&
      SplatPass::bytes_for(size) <= surface_->info().largest_storage_block) {
    technique_ = "compute splats";
    splats_->draw(view, light_);
    return;
  }
  technique_ = "sprites";
  const Scene& scene = *view.records->shown().scene;
  glEnable(GL_BLEND);
  if (scene.look.trail_seconds > 0) {
    const double seconds =
        (now.time - last_.time) * scene.units.time / (60 * scene.steps_per_frame * scene.parameters["dt"]);
    const bool continues = seconds >= 0 && now.view_projection == last_.view_projection;
    draw_trails(view, radius,
                continues ? static_cast<float>(std::exp(-3 * seconds / scene.look.trail_seconds)) : 0);
  } else {
    light_.clear();
  }
  glBlendFunc(GL_ONE, GL_ONE);
  sprites_.draw(view, size, radius);
  glDisable(GL_BLEND);
}

// Leaves the trails in `light_`, and that as the current target.
void Renderer::draw_trails(CloudView view, float radius, float kept) {
  const gl::Size size = light_.size();
  if (!trails_) trails_.emplace(size, GL_RGBA32F).clear();
  trails_->draw_to();
  glBlendColor(0, 0, 0, kept);
  glBlendFunc(GL_ZERO, GL_CONSTANT_ALPHA);
  blur_.use();  // any program would do: its colour is multiplied by zero
  glow_.back().read_from(0);
  glBindVertexArray(no_vertices_.name());
  gl::cover_viewport();

  // The brightest so far, not the sum, or a body at rest would grow without end.
  glBlendEquation(GL_MAX);
  view.light *= 0.003F;
  sprites_.draw(view, size, radius * 0.3F);
  glBlendEquation(GL_FUNC_ADD);

  light_.draw_to();
  trails_->copy_to_current(size);
}

// Blurs down through the sizes and mixes them on the way back up.
void Renderer::draw_glow() const {
  blur_.use();
  glBindVertexArray(no_vertices_.name());
  const auto blur = [&](const gl::Target& from, const gl::Target& to, float reach) {
    from.read_from(0);
    to.draw_to();
    blur_.set("reach", reach);
    gl::cover_viewport();
  };
  blur(light_, glow_.front(), 1);
  for (std::size_t level = 1; level < glow_.size(); ++level) blur(glow_[level - 1], glow_[level], 1);
  glEnable(GL_BLEND);
  glBlendColor(0, 0, 0, 0.6F);
  glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA);
  for (std::size_t level = glow_.size() - 1; level > 0; --level) blur(glow_[level], glow_[level - 1], 0.6F);
  glDisable(GL_BLEND);
}

void Renderer::compose() const {
  surface_->draw_to();
  compose_.use();
  compose_.set("glow", 1);
  glow_.front().read_from(1);
  light_.read_from(0);
  glBindVertexArray(no_vertices_.name());
  gl::cover_viewport();
}

}  // namespace motes
