#include "render/sphere_renderer.hpp"

#include <algorithm>

namespace motes {

SphereRenderer::Effects::Effects(bool compute) : ssao("ssao.glsl", compute), fxaa("fxaa.glsl", compute) {}

SphereRenderer::SphereRenderer(gl::Timer& timer, RenderFeatures features) : timer_(&timer) {
  if (!features.cpu_drawing) effects_.emplace(features.compute_shaders);
}

const gl::Target& SphereRenderer::draw(const ContainerView& view, const Lines& cells) {
  scene_.fit(view.size);
  glEnable(GL_DEPTH_TEST);
  timer_->time({Stage::draw, "scenery"}, [&] {
    scenery_.build(view.displayed);
    scene_.clear(view.background.r, view.background.g, view.background.b);
    for (const auto part : {Scenery::Part::solids, Scenery::Part::floor}) draw_scenery(view, part);
    cells.draw(view.params.view_projection * view.container_transform);
  });
  timer_->time(particles_task(view.params), [&] {
    view.bind(spheres_);
    if (view.is_water()) spheres_.set("radius", 1.15F * view.radius);
    draw_points(view.params, vertex_array_);
    draw_scenery(view, Scenery::Part::glass);
  });
  if (effects_) timer_->time({Stage::draw, "shadows"}, [&] { draw_shadows(view, *effects_); });
  glDisable(GL_DEPTH_TEST);
  if (!effects_) return scene_;

  Effects& effects = *effects_;
  effects.occluded.fit(view.size);
  effects.image.fit(view.size);
  timer_->time({Stage::draw, "occlusion"}, [&] { draw_ssao(view, effects); });
  timer_->time({Stage::draw, "anti-aliasing"}, [&] {
    effects.occluded.bind_texture(0);
    effects.fxaa.run(effects.image);
  });
  return effects.image;
}

void SphereRenderer::draw_scenery(const ContainerView& view, Scenery::Part part) const {
  const bool floor = part == Scenery::Part::floor;
  const bool glass = part == Scenery::Part::glass;
  const gl::Program& opaque = floor ? floor_ : solids_;
  const gl::Program& program = glass ? glass_ : opaque;
  view.bind(program);
  if (floor) program.set("container_transform", glm::mat4(1));
  if (floor) glEnable(GL_CULL_FACE);  // from below, it would hide everything
  if (glass) {
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
  }
  scenery_.draw(part);
  glDepthMask(GL_TRUE);
  glDisable(GL_BLEND);
  glDisable(GL_CULL_FACE);
}

// Renders the shadow map from a subsample: a few hundred thousand enlarged particles cast the same shadow as
// millions.
void SphereRenderer::draw_shadows(const ContainerView& view, const Effects& effects) const {
  const int stride = static_cast<int>(std::clamp<std::int64_t>(view.params.count / 200'000, 1, 127));
  effects.shadow_map.clear();
  for (const gl::Program* program : {&effects.shadow_solids, &effects.shadow_spheres}) {
    view.bind(*program);
    program->set("view_projection", view.sun_projection);
    if (program == &effects.shadow_solids) scenery_.draw(Scenery::Part::solids);
  }
  const gl::Program& program = effects.shadow_spheres;
  program.set("viewport", effects.shadow_map.size());
  program.set("pixels_per_unit", static_cast<float>(effects.shadow_map.size().height) / (2 * view.extent));
  program.set("depth_mapping", glm::vec2(0));
  program.set("radius", view.radius * std::sqrt(static_cast<float>(stride)));
  draw_points(view.params, vertex_array_, stride);
}

void SphereRenderer::draw_ssao(const ContainerView& view, const Effects& effects) const {
  const gl::Program& program = effects.ssao.use();
  view.bind(program);
  program.set("scene_depth", 1);
  program.set("shadow_map", 2);
  program.set("shadow_strength", view.is_water() ? 0.6F : 1.0F);
  effects.shadow_map.bind_depth_texture(2);
  scene_.bind_depth_texture(1);
  scene_.bind_texture(0);
  effects.ssao.run(effects.occluded);
}

}  // namespace motes
