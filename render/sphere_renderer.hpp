#pragma once

#include "render/camera.hpp"
#include "render/lines.hpp"
#include "render/pixel_pass.hpp"
#include "render/point_passes.hpp"
#include "render/scenery.hpp"
#include "render/surface.hpp"
#include "render/timer.hpp"

namespace motes {

// Draws particles that have a radius, with lighting and their container: as spheres, or as a water surface.
class SphereRenderer {
 public:
  SphereRenderer(gl::Timer& timer, RenderFeatures features);

  // Returns the technique's name.
  const char* draw(const DrawParams& params, const Camera& camera, gl::Size size, const Lines& cells);
  void copy_to(const Surface& surface) const;

 private:
  struct Uniforms;

  // The passes that are skipped on software OpenGL.
  struct Effects {
    explicit Effects(bool compute);

    gl::Program shadow_spheres{"sphere.vert", "shadow.frag"};
    gl::Program shadow_solids{"scenery.vert", "depth_only.frag"};
    gl::Program water_spheres{"sphere.vert", "water_depth.frag"};
    gl::PixelPass ssao, water_smooth, water, fxaa;
    gl::Target shadow_map{{1024, 1024}, GL_R8, gl::Target::Depth::attached};
    std::vector<gl::Target> colour_targets;  // a ping-pong pair
    std::vector<gl::Target> water_targets;   // a ping-pong pair: the water's depth and palette position
  };

  void resize(gl::Size size);
  void draw_scenery(const Uniforms& uniforms, Scenery::Part part) const;
  void draw_spheres(const Uniforms& uniforms, const gl::Program& program, float scale) const;
  void draw_shadows(const Uniforms& uniforms, const Effects& effects) const;
  void draw_ssao(const Uniforms& uniforms, const Effects& effects) const;
  static void draw_water(const Uniforms& uniforms, const Effects& effects, const gl::Target& scene);

  gl::Timer* timer_;
  Scenery scenery_;
  gl::Program floor_{"scenery.vert", "floor.frag"};
  gl::Program solids_{"scenery.vert", "scenery.frag"};
  gl::Program spheres_{"sphere.vert", "sphere.frag"};
  gl::Object<gl::Kind::vertex_array> vertex_array_;
  gl::Target scene_{{1, 1}, GL_RGBA8, gl::Target::Depth::attached};
  std::optional<Effects> effects_;
  const gl::Target* result_ = &scene_;
};

}  // namespace motes
