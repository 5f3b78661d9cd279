#pragma once

#include "render/scenery/container_view.hpp"
#include "render/scenery/scenery_geometry.hpp"

namespace motes::web {

// Draws a container, its solids and its particles on the CPU, as lit spheres with a depth buffer and no
// shadows.
class SoftwareSpheres {
 public:
  // Returns RGBA pixels, from the bottom row up.
  std::span<const std::uint32_t> draw(const ContainerView& view, std::span<const ParticleVertex> particles);

 private:
  void draw_triangles(const ContainerView& view, std::span<const SceneryGeometry::Vertex> vertices,
                      const glm::mat4& to_world);
  void draw_sphere(const ContainerView& view, const ParticleVertex& particle);

  std::vector<std::uint32_t> pixels_;
  std::vector<float> inverse_depths_;
  std::vector<std::pair<std::shared_ptr<const SolidGeometry>, std::vector<SceneryGeometry::Vertex>>> forms_;
};

}  // namespace motes::web
