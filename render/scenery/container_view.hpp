#pragma once

#include "render/points/draw_params.hpp"
#include "render/view/camera.hpp"

namespace motes {

// One frame's camera, light and container: the uniforms that shaders/scenery/lighting.glsl and tank.glsl
// declare.
struct ContainerView {
  ContainerView(const DrawParams& draw_params, const Camera& view_camera, gl::Size image_size);

  // Binds the program and sets them.
  void bind(const gl::Uniforms& program) const;

  [[nodiscard]] bool is_water() const { return displayed.scene->view.look.material == Material::water; }
  [[nodiscard]] bool has_shapes() const;
  [[nodiscard]] glm::vec3 sides() const { return to_glm(walls.high - walls.low); }

  // How many voxels span the container: one per particle spacing, unless that makes more than `max_voxels`.
  [[nodiscard]] glm::ivec3 voxel_counts(double max_voxels) const;

  const DrawParams& params;
  const DisplayedState& displayed;
  const Camera& camera;
  gl::Size size;
  Walls<double> walls;
  glm::mat4 container_transform;
  glm::vec3 local_eye;  // in the container's frame
  float radius;
  float extent;
  float width;  // the container's shortest side
  glm::vec3 sun = glm::normalize(glm::vec3(-0.45F, -0.55F, 0.7F));
  glm::mat4 sun_projection{};
  glm::vec3 background =
      params.style.high_contrast ? glm::vec3(0) : glm::vec3(0.045F, 0.052F, 0.085F);  // gamma-encoded

 private:
  void bind_tank(const gl::Uniforms& program) const;
};

}  // namespace motes
