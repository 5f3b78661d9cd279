#include "render/sphere_renderer.hpp"

#include <algorithm>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

namespace motes {
namespace {

// Overlapping spheres leave no holes in the water's surface.
constexpr float water_swelling = 1.7F;

}  // namespace

// One frame's geometry, under the names that shaders/studio.glsl declares.
struct SphereRenderer::Shot {
  Shot(const DrawParams& cloud, const Camera& from, gl::Size pixels)
      : view(cloud),
        camera(from),
        size(pixels),
        container(cloud.vertices->displayed().scene->physics.container.value()),
        placement(placement_of(container, cloud.vertices->displayed().container_clock)),
        radius(static_cast<float>(cloud.vertices->displayed().radius)),
        extent(0.55F * static_cast<float>(length(container.high - container.low))) {
    const glm::vec3 middle = to_glm((container.low + container.high) * 0.5);
    sun_projection = glm::ortho(-extent, extent, -extent, extent, -extent, 3 * extent) *
                     glm::lookAt(middle, middle - sun, {0, 0, 1});
  }

  void describe_to(const gl::Program& program) const {
    program.use();
    program.set("view_projection", view.view_projection);
    program.set("unprojection", glm::mat4(glm::inverse(glm::dmat4(view.view_projection))));
    program.set("sun_projection", sun_projection);
    program.set("placement", placement);
    program.set("viewport", size);
    program.set("pixels_per_length", static_cast<float>(Camera::focal_length * size.height));
    program.set("depth_mapping", camera.depth_mapping());
    program.set("eye", to_glm(camera.eye()));
    program.set("eye_axes",
                std::array{to_glm(camera.axes().right), to_glm(camera.axes().up), to_glm(camera.axes().back)});
    program.set("sun", sun);
    program.set("backdrop", backdrop);
    program.set("brightness", view.style.high_contrast ? 1.7F : 1.0F);
    program.set("box", std::array{to_glm(container.low), to_glm(container.high)});
    program.set("extent", extent);
    program.set("radius", radius);
    program.set("palette", view.palette);
  }

  const DrawParams& view;
  const Camera& camera;
  gl::Size size;
  const Container& container;
  glm::mat4 placement;
  float radius;
  float extent;
  glm::vec3 sun = glm::normalize(glm::vec3(-0.45F, -0.55F, 0.7F));
  glm::mat4 sun_projection{};
  glm::vec3 backdrop =
      view.style.high_contrast ? glm::vec3(0) : glm::vec3(0.045F, 0.052F, 0.085F);  // as displayed
};

SphereRenderer::Effects::Effects(bool compute)
    : occlude("occlude.glsl", compute),
      smooth("smooth.glsl", compute),
      water("water.glsl", compute),
      soften("soften.glsl", compute) {}

SphereRenderer::SphereRenderer(gl::Timer& timer, RenderFeatures features) : timer_(&timer) {
  if (!features.cpu_drawing) effects_.emplace(features.compute_shaders);
  resize({1, 1});
  scene_.clear();
}

void SphereRenderer::resize(gl::Size size) {
  scene_ = gl::Target(size, GL_RGBA8, gl::Target::Depth::kept);
  finished_ = &scene_;
  if (!effects_) return;
  effects_->pictures.clear();
  effects_->surfaces.clear();
  for (const auto depth : {gl::Target::Depth::kept, gl::Target::Depth::none}) {
    effects_->pictures.emplace_back(size, GL_RGBA8);
    effects_->surfaces.emplace_back(size, GL_RG32F, depth);
  }
}

const char* SphereRenderer::draw(const DrawParams& view, const Camera& camera, gl::Size size,
                                 const Lines& cells) {
  if (size != scene_.size()) resize(size);
  const DisplayedState& shown = view.vertices->displayed();
  const Shot shot(view, camera, size);
  const bool water = shown.scene->view.look.material == Material::water;
  const bool surface = water && effects_ && !view.style.water_particles && shown.colouring == Colouring::scene;

  glEnable(GL_DEPTH_TEST);
  timer_->time({Stage::draw, "scenery"}, [&] {
    scenery_.shape(shot.container, shown.container_clock);
    scene_.clear(shot.backdrop.r, shot.backdrop.g, shot.backdrop.b);
    for (const auto part : {Scenery::Part::solids, Scenery::Part::edges, Scenery::Part::floor})
      draw_scenery(shot, part);
    cells.draw(view.view_projection * shot.placement);
  });
  timer_->time(particles_task(view), [&] {
    if (surface) effects_->surfaces[0].clear();
    surface ? draw_spheres(shot, effects_->water_spheres, water_swelling)
            : draw_spheres(shot, spheres_, water ? 1.15F : 1);
    scene_.draw_to();
    draw_scenery(shot, Scenery::Part::glass);
  });
  if (effects_) timer_->time({Stage::draw, "shadows"}, [&] { draw_shadows(shot, *effects_); });
  glDisable(GL_DEPTH_TEST);
  if (!effects_) return "lit spheres";

  const Effects& effects = *effects_;
  timer_->time({Stage::draw, "occlusion"}, [&] { occlude(shot, effects); });
  if (surface) timer_->time({Stage::draw, "water surface"}, [&] { draw_water(shot, effects, scene_); });
  finished_ = &effects.pictures[surface ? 0 : 1];
  timer_->time({Stage::draw, "anti-aliasing"}, [&] {
    effects.pictures[surface ? 1 : 0].read_from(0);
    effects.soften.run(*finished_);
  });
  return surface ? "a water surface" : "lit spheres";
}

void SphereRenderer::copy_to(const Surface& surface) const {
  surface.draw_to();
  finished_->copy_to_current(surface.size());
}

void SphereRenderer::draw_scenery(const Shot& shot, Scenery::Part part) const {
  const bool floor = part == Scenery::Part::floor;
  const bool glass = part == Scenery::Part::glass;
  const gl::Program& program = floor ? floor_ : solids_;
  shot.describe_to(program);
  if (floor) program.set("placement", glm::mat4(1));
  program.set("glass", glass ? 1 : 0);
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

void SphereRenderer::draw_spheres(const Shot& shot, const gl::Program& program, float scale) const {
  shot.describe_to(program);
  program.set("radius", shot.radius * scale);
  draw_points(shot.view, layout_);
}

// What the sun sees. A few hundred thousand larger particles cast the same shadow as millions.
void SphereRenderer::draw_shadows(const Shot& shot, const Effects& effects) const {
  const int stride = static_cast<int>(std::clamp<std::int64_t>(shot.view.count / 200'000, 1, 127));
  effects.shadow.clear();
  for (const gl::Program* program : {&effects.shadow_solids, &effects.shadow_spheres}) {
    shot.describe_to(*program);
    program->set("view_projection", shot.sun_projection);
    if (program == &effects.shadow_solids) scenery_.draw(Scenery::Part::solids);
  }
  const gl::Program& program = effects.shadow_spheres;
  program.set("viewport", effects.shadow.size());
  program.set("pixels_per_length", static_cast<float>(effects.shadow.size().height) / (2 * shot.extent));
  program.set("depth_mapping", glm::vec2(0));
  program.set("radius", shot.radius * std::sqrt(static_cast<float>(stride)));
  draw_points(shot.view, layout_, stride);
}

void SphereRenderer::occlude(const Shot& shot, const Effects& effects) const {
  const gl::Program& program = effects.occlude.use();
  shot.describe_to(program);
  program.set("depths", 1);
  program.set("shadows", 2);
  program.set("shadow_strength",
              shot.view.vertices->displayed().scene->view.look.material == Material::water ? 0.6F : 1.0F);
  effects.shadow.read_depth_from(2);
  scene_.read_depth_from(1);
  scene_.read_from(0);
  effects.occlude.run(effects.pictures[0]);
}

void SphereRenderer::draw_water(const Shot& shot, const Effects& effects, const gl::Target& scene) {
  const gl::Program& smooth = effects.smooth.use();
  shot.describe_to(smooth);
  constexpr std::array<glm::vec2, 6> directions{
      {{1, 0}, {0, 1}, {0.6F, 0.6F}, {0.6F, -0.6F}, {0.25F, 0}, {0, 0.25F}}};
  for (std::size_t pass = 0; pass < directions.size(); ++pass) {
    smooth.set("direction", directions.at(pass));
    effects.surfaces[pass % 2].read_from(0);
    effects.smooth.run(effects.surfaces[1 - pass % 2]);
  }
  const gl::Program& water = effects.water.use();
  shot.describe_to(water);
  water.set("depths", 1);
  water.set("surface", 2);
  effects.surfaces[0].read_from(2);
  scene.read_depth_from(1);
  effects.pictures[0].read_from(0);
  effects.water.run(effects.pictures[1]);
}

}  // namespace motes
