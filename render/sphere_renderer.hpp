#pragma once

#include "render/camera.hpp"
#include "render/lines.hpp"
#include "render/pixel_pass.hpp"
#include "render/point_passes.hpp"
#include "render/scenery.hpp"
#include "render/surface.hpp"
#include "render/timer.hpp"

namespace motes {

// Particles that have a size, lit, in their container: spheres, or the surface of water.
class SphereRenderer {
 public:
  SphereRenderer(gl::Timer& timer, RenderFeatures features);

  // Returns the technique's name.
  const char* draw(const DrawParams& view, const Camera& camera, gl::Size size, const Lines& cells);
  void copy_to(const Surface& surface) const;

 private:
  struct Shot;

  // The passes that software OpenGL goes without.
  struct Effects {
    explicit Effects(bool compute);

    gl::Program shadow_spheres{"sphere.vert", "shadow.frag"};
    gl::Program shadow_solids{"scenery.vert", "blank.frag"};
    gl::Program water_spheres{"sphere.vert", "water_depth.frag"};
    gl::PixelPass occlude, smooth, water, soften;
    gl::Target shadow{{1024, 1024}, GL_R8, gl::Target::Depth::kept};
    std::vector<gl::Target> pictures;  // two, which passes take turns with
    std::vector<gl::Target> surfaces;  // likewise: the water's depth and shade
  };

  void resize(gl::Size size);
  void draw_scenery(const Shot& shot, Scenery::Part part) const;
  void draw_spheres(const Shot& shot, const gl::Program& program, float scale) const;
  void draw_shadows(const Shot& shot, const Effects& effects) const;
  void occlude(const Shot& shot, const Effects& effects) const;
  static void draw_water(const Shot& shot, const Effects& effects, const gl::Target& scene);

  gl::Timer* timer_;
  Scenery scenery_;
  gl::Program floor_{"scenery.vert", "floor.frag"};
  gl::Program solids_{"scenery.vert", "scenery.frag"};
  gl::Program spheres_{"sphere.vert", "sphere.frag"};
  gl::Object<gl::Kind::vertex_array> layout_;
  gl::Target scene_{{1, 1}, GL_RGBA8, gl::Target::Depth::kept};
  std::optional<Effects> effects_;
  const gl::Target* finished_ = &scene_;
};

}  // namespace motes
