#include "render/renderer.hpp"

#include <algorithm>
#include <cmath>

#include "render/palettes.hpp"

namespace motes {
namespace {

constexpr double chosen_trail_seconds = 1.2;

// The scene as a whole gives the same light at any count, and a surface is as bright near as far.
DrawParams view_of(const VertexBuffers& vertices, const Camera& camera, gl::Size size, const RenderStyle& style,
                   std::int64_t count) {
  const DisplayedState& shown = vertices.displayed();
  const Look& look = shown.scene->view.look;
  const auto particles = static_cast<double>(std::max<std::int64_t>(count, 1));
  const double span = size.height * camera.magnification();
  // Fewer particles are larger, so that their light is not lost in a few white pixels.
  const double radius =
      0.012 * size.height * std::clamp(camera.magnification(), 0.3, 2.5) * std::pow(particles, -0.27);
  DrawParams view{.vertices = &vertices,
                  .count = count,
                  .view_projection = camera.view_projection(static_cast<double>(size.width) / size.height),
                  .focus_depth = static_cast<float>(camera.distance()),
                  .light = static_cast<float>(0.06 * look.exposure * span * span / particles),
                  .radius = static_cast<float>(style.high_contrast ? 1.4 * radius : radius),
                  .style = style,
                  .trail_seconds = look.trail_seconds,
                  .self_exposing = count > 32,  // a few bodies would only make it pump
                  .crowded = camera.magnification() < 0.5};
  if (style.trails && view.trail_seconds == 0) view.trail_seconds = chosen_trail_seconds;
  std::ranges::transform(palette_for(shown.colouring, look), view.palette.begin(), to_glm);
  if (shown.colouring == Colouring::scene && !shown.scene->view.colours.empty() &&
      !shown.scene->physics.container)
    view.palette = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
  if (shown.colouring == Colouring::density && !shown.scene->physics.container) {
    view.density_palette = view.palette;
    view.palette.fill(glm::vec3(1));
  }
  return view;
}

}  // namespace

Renderer::Renderer(const Surface& surface, gl::Timer& timer, RenderFeatures features)
    : surface_(&surface), timer_(&timer), features_(features) {}

PointRenderer& Renderer::points() {
  return points_ ? *points_ : points_.emplace(surface_->info(), *timer_, features_);
}

void Renderer::draw(const VertexBuffers& vertices, const Camera& camera, const RenderStyle& style,
                    const Outline& outline, std::int64_t limit) {
  const gl::Size size = surface_->size();
  const DisplayedState& shown = vertices.displayed();
  const Inputs now{shown.serial,
                   camera.view_projection(static_cast<double>(size.width) / size.height),
                   size,
                   style,
                   std::min(shown.count, limit),
                   shown.time,
                   shown.scene ? shown.scene->original() : nullptr};
  if (now != last_ && now.count > 0 && !vertices.mapped()) {
    attempt_ = Way::lines;
    lines_.set(given_up(Way::lines) ? Outline{} : outline);
    draw_anew(vertices, camera, now);
    last_ = now;
  }
  timer_->time({Stage::draw, "copy"}, [&] {
    if (way_ == Way::spheres) spheres_->copy_to(*surface_);
    if (way_ == Way::software) software_->copy_to(*surface_);
    if (way_ == Way::points) points_->copy_to(*surface_);
    if (way_ != Way::nothing) return;
    surface_->draw_to();
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
  });
  if (way_ != Way::spheres && !outline.empty())
    timer_->time({Stage::draw, "cells"}, [&] { lines_.draw(last_.view_projection); });
}

void Renderer::start_afresh() {
  // A lost context reports errors without end.
  for (int errors = 0; errors < 8 && glGetError() != GL_NO_ERROR;) ++errors;
  glDisable(GL_BLEND);
  glDisable(GL_DEPTH_TEST);
  glDepthMask(GL_TRUE);
  glBlendEquation(GL_FUNC_ADD);
  points_.reset();
  software_.reset();
  spheres_.reset();
  last_ = {};
  way_ = Way::nothing;
}

std::optional<std::string_view> Renderer::simplify() {
  const Way failed = std::exchange(attempt_, Way::nothing);
  if (failed == Way::nothing) return std::nullopt;
  if ((failed == Way::points || failed == Way::spheres) && std::exchange(features_.compute_shaders, false))
    return "without compute shaders";
  given_up(failed) = true;
  constexpr std::array instead{"with loops on the CPU", "no particles", "grains and water as points of light",
                               "", "no cells"};
  return failed == Way::software && !given_up(Way::points) ? "with shaders"
                                                           : instead.at(static_cast<std::size_t>(failed));
}

void Renderer::draw_anew(const VertexBuffers& vertices, const Camera& camera, const Inputs& now) {
  const Scene& scene = *vertices.displayed().scene;
  const DrawParams view = view_of(vertices, camera, now.size, now.style, now.count);
  if (now.scene != last_.scene || now.count != last_.count || now.time < last_.time || !view.self_exposing)
    exposure_.forget();

  const bool on_cpu = (features_.cpu_drawing && view.trail_seconds == 0) || given_up(Way::points);
  if (scene.physics.container && scene.view.look.material != Material::light && !given_up(Way::spheres)) {
    attempt_ = way_ = Way::spheres;
    technique_ =
        (spheres_ ? *spheres_ : spheres_.emplace(*timer_, features_)).draw(view, camera, now.size, lines_);
  } else if (on_cpu && !given_up(Way::software)) {
    attempt_ = way_ = Way::software;
    technique_ = "CPU splats";
    if (!software_) software_.emplace();
    timer_->time(particles_task(view), [&] { software_->splat(view, now.size); });
    timer_->time({Stage::draw, "glow and tones"}, [&] { software_->develop(view, exposure_); });
  } else if (given_up(Way::points)) {
    attempt_ = way_ = Way::nothing;
    technique_ = "nothing";
  } else {
    attempt_ = way_ = Way::points;
    // Trails lie in the picture, so they end when the camera moves by more than a drift.
    const double seconds = (now.time - last_.time) * scene.physics.units.time /
                           (60 * scene.physics.steps_per_frame * scene.physics.parameters["dt"]);
    const glm::mat4 moved = now.view_projection - last_.view_projection;
    const float drift =
        glm::length(moved[0]) + glm::length(moved[1]) + glm::length(moved[3]) / view.focus_depth;
    const bool continues = seconds >= 0 && now.scene == last_.scene && drift < 0.01F && view.trail_seconds > 0;
    technique_ = points().draw(view, now.size,
                               continues ? static_cast<float>(std::exp(-3 * seconds / view.trail_seconds)) : 0,
                               exposure_);
  }
}

}  // namespace motes
