#include "render/sphere_renderer.hpp"

#include <algorithm>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

namespace motes {
namespace {

// Overlapping spheres leave no holes in the water's surface.
constexpr float water_radius_scale = 1.7F;

}  // namespace

// One frame's values for the uniforms that shaders/lighting.glsl declares.
struct SphereRenderer::Uniforms {
  Uniforms(const DrawParams& draw_params, const Camera& view_camera, gl::Size image_size)
      : params(draw_params),
        camera(view_camera),
        size(image_size),
        container(draw_params.vertices->displayed().scene->physics.container.value()),
        container_transform(container_to_world(container, draw_params.vertices->displayed().container_clock)),
        radius(static_cast<float>(draw_params.vertices->displayed().radius)),
        extent(0.55F * static_cast<float>(length(container.high - container.low))) {
    const glm::vec3 centre = to_glm((container.low + container.high) * 0.5);
    sun_projection = glm::ortho(-extent, extent, -extent, extent, -extent, 3 * extent) *
                     glm::lookAt(centre, centre - sun, {0, 0, 1});
  }

  void bind(const gl::Program& program) const {
    program.use();
    program.set("view_projection", params.view_projection);
    program.set("inverse_view_projection", glm::mat4(glm::inverse(glm::dmat4(params.view_projection))));
    program.set("sun_projection", sun_projection);
    program.set("container_transform", container_transform);
    program.set("viewport", size);
    program.set("pixels_per_unit", static_cast<float>(Camera::focal_length * size.height));
    program.set("depth_mapping", camera.depth_mapping());
    program.set("eye", to_glm(camera.eye()));
    program.set("camera_axes",
                std::array{to_glm(camera.axes().right), to_glm(camera.axes().up), to_glm(camera.axes().back)});
    program.set("sun", sun);
    program.set("background", background);
    program.set("brightness", params.style.high_contrast ? 1.7F : 1.0F);
    program.set("box", std::array{to_glm(container.low), to_glm(container.high)});
    program.set("extent", extent);
    program.set("radius", radius);
    program.set("palette", params.palette);
  }

  const DrawParams& params;
  const Camera& camera;
  gl::Size size;
  const Container& container;
  glm::mat4 container_transform;
  float radius;
  float extent;
  glm::vec3 sun = glm::normalize(glm::vec3(-0.45F, -0.55F, 0.7F));
  glm::mat4 sun_projection{};
  glm::vec3 background =
      params.style.high_contrast ? glm::vec3(0) : glm::vec3(0.045F, 0.052F, 0.085F);  // gamma-encoded
};

SphereRenderer::Effects::Effects(bool compute)
    : ssao("ssao.glsl", compute),
      water_smooth("water_smooth.glsl", compute),
      water("water.glsl", compute),
      fxaa("fxaa.glsl", compute) {}

SphereRenderer::SphereRenderer(gl::Timer& timer, RenderFeatures features) : timer_(&timer) {
  if (!features.cpu_drawing) effects_.emplace(features.compute_shaders);
  resize({1, 1});
  scene_.clear();
}

void SphereRenderer::resize(gl::Size size) {
  scene_ = gl::Target(size, GL_RGBA8, gl::Target::Depth::attached);
  result_ = &scene_;
  if (!effects_) return;
  effects_->colour_targets.clear();
  effects_->water_targets.clear();
  for (const auto depth : {gl::Target::Depth::attached, gl::Target::Depth::none}) {
    effects_->colour_targets.emplace_back(size, GL_RGBA8);
    effects_->water_targets.emplace_back(size, GL_RG32F, depth);
  }
}

const char* SphereRenderer::draw(const DrawParams& params, const Camera& camera, gl::Size size,
                                 const Lines& cells) {
  if (size != scene_.size()) resize(size);
  const DisplayedState& displayed = params.vertices->displayed();
  const Uniforms uniforms(params, camera, size);
  const bool water = displayed.scene->view.look.material == Material::water;
  const bool surface =
      water && effects_ && !params.style.water_particles && displayed.colouring == Colouring::scene;

  glEnable(GL_DEPTH_TEST);
  timer_->time({Stage::draw, "scenery"}, [&] {
    scenery_.build(uniforms.container, displayed.container_clock);
    scene_.clear(uniforms.background.r, uniforms.background.g, uniforms.background.b);
    for (const auto part : {Scenery::Part::solids, Scenery::Part::edges, Scenery::Part::floor})
      draw_scenery(uniforms, part);
    cells.draw(params.view_projection * uniforms.container_transform);
  });
  timer_->time(particles_task(params), [&] {
    if (surface) effects_->water_targets[0].clear();
    surface ? draw_spheres(uniforms, effects_->water_spheres, water_radius_scale)
            : draw_spheres(uniforms, spheres_, water ? 1.15F : 1);
    scene_.bind_framebuffer();
    draw_scenery(uniforms, Scenery::Part::glass);
  });
  if (effects_) timer_->time({Stage::draw, "shadows"}, [&] { draw_shadows(uniforms, *effects_); });
  glDisable(GL_DEPTH_TEST);
  if (!effects_) return "lit spheres";

  const Effects& effects = *effects_;
  timer_->time({Stage::draw, "occlusion"}, [&] { draw_ssao(uniforms, effects); });
  if (surface) timer_->time({Stage::draw, "water surface"}, [&] { draw_water(uniforms, effects, scene_); });
  result_ = &effects.colour_targets[surface ? 0 : 1];
  timer_->time({Stage::draw, "anti-aliasing"}, [&] {
    effects.colour_targets[surface ? 1 : 0].bind_texture(0);
    effects.fxaa.run(*result_);
  });
  return surface ? "a water surface" : "lit spheres";
}

void SphereRenderer::copy_to(const Surface& surface) const {
  surface.bind_framebuffer();
  result_->blit(surface.size());
}

void SphereRenderer::draw_scenery(const Uniforms& uniforms, Scenery::Part part) const {
  const bool floor = part == Scenery::Part::floor;
  const bool glass = part == Scenery::Part::glass;
  const gl::Program& program = floor ? floor_ : solids_;
  uniforms.bind(program);
  if (floor) program.set("container_transform", glm::mat4(1));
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

void SphereRenderer::draw_spheres(const Uniforms& uniforms, const gl::Program& program, float scale) const {
  uniforms.bind(program);
  program.set("radius", uniforms.radius * scale);
  draw_points(uniforms.params, vertex_array_);
}

// Renders the shadow map from a subsample: a few hundred thousand enlarged particles cast the same shadow as
// millions.
void SphereRenderer::draw_shadows(const Uniforms& uniforms, const Effects& effects) const {
  const int stride = static_cast<int>(std::clamp<std::int64_t>(uniforms.params.count / 200'000, 1, 127));
  effects.shadow_map.clear();
  for (const gl::Program* program : {&effects.shadow_solids, &effects.shadow_spheres}) {
    uniforms.bind(*program);
    program->set("view_projection", uniforms.sun_projection);
    if (program == &effects.shadow_solids) scenery_.draw(Scenery::Part::solids);
  }
  const gl::Program& program = effects.shadow_spheres;
  program.set("viewport", effects.shadow_map.size());
  program.set("pixels_per_unit", static_cast<float>(effects.shadow_map.size().height) / (2 * uniforms.extent));
  program.set("depth_mapping", glm::vec2(0));
  program.set("radius", uniforms.radius * std::sqrt(static_cast<float>(stride)));
  draw_points(uniforms.params, vertex_array_, stride);
}

void SphereRenderer::draw_ssao(const Uniforms& uniforms, const Effects& effects) const {
  const gl::Program& program = effects.ssao.use();
  uniforms.bind(program);
  program.set("scene_depth", 1);
  program.set("shadow_map", 2);
  program.set("shadow_strength",
              uniforms.params.vertices->displayed().scene->view.look.material == Material::water ? 0.6F : 1.0F);
  effects.shadow_map.bind_depth_texture(2);
  scene_.bind_depth_texture(1);
  scene_.bind_texture(0);
  effects.ssao.run(effects.colour_targets[0]);
}

void SphereRenderer::draw_water(const Uniforms& uniforms, const Effects& effects, const gl::Target& scene) {
  const gl::Program& water_smooth = effects.water_smooth.use();
  uniforms.bind(water_smooth);
  constexpr std::array<glm::vec2, 6> directions{
      {{1, 0}, {0, 1}, {0.6F, 0.6F}, {0.6F, -0.6F}, {0.25F, 0}, {0, 0.25F}}};
  for (std::size_t pass = 0; pass < directions.size(); ++pass) {
    water_smooth.set("direction", directions.at(pass));
    effects.water_targets[pass % 2].bind_texture(0);
    effects.water_smooth.run(effects.water_targets[1 - pass % 2]);
  }
  const gl::Program& water = effects.water.use();
  uniforms.bind(water);
  water.set("scene_depth", 1);
  water.set("surface", 2);
  effects.water_targets[0].bind_texture(2);
  scene.bind_depth_texture(1);
  effects.colour_targets[0].bind_texture(0);
  effects.water.run(effects.colour_targets[1]);
}

}  // namespace motes
