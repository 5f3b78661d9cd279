#pragma once

#include <memory>
#include <vector>

#include "render/scenery/container_view.hpp"

namespace motes {

// As shaders/scenery/shapes.glsl reads it, in six texels.
struct InstanceRecord {
  glm::mat3x4 to_local{};  // the rows of a rigid transform
  glm::vec3 half{};
  float form = 0;
  float inner_radius = 0, material = 0, voxel = 0, thickness = 0;
  glm::vec3 nodes{};
  float field_offset = 0;
};
static_assert(sizeof(InstanceRecord) == 6 * sizeof(glm::vec4));

// The shapes' copies and distance fields, in the form that shaders read.
class ShapeRecords {
 public:
  // Returns all the meshes' distance fields, one after the other, unless they are those of the last call.
  std::optional<std::vector<float>> update_fields(const Container& container);

  // Call it after `update_fields`.
  [[nodiscard]] std::vector<InstanceRecord> instances(const ContainerView& view) const;

 private:
  [[nodiscard]] float offset_of(const SolidMesh* mesh) const;

  std::optional<std::vector<std::shared_ptr<const SolidMesh>>> meshes_;
};

}  // namespace motes
