#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "render/scenery/shape_instances.hpp"
#include "render/view/displayed_state.hpp"
#include "sim/solids/container.hpp"

namespace motes {

// The transform from the container's frame to world space; the identity if the scene has no container.
glm::mat4 container_to_world(const DisplayedState& displayed);
glm::mat4 container_to_world(const Container& container, double clock, double extra_tilt = 0);

// The floor stays below the container, however that is turned.
double floor_height(const DisplayedState& displayed);

// The scene's walls and solids as they are displayed, with the user's ball.
Walls<double> displayed_walls(const DisplayedState& displayed);

// A plane that faces upwards is drawn as a bank of sand, and any other as a plate.
inline bool is_beach(const Solid<double>& solid) {
  return solid.form == Form::plane && solid.normal.z > 0.5;
}

// The floor, the container and its solids, as triangles.
struct SceneryGeometry {
  // `solids` is everything opaque above the floor: `analytic_solids`, with the tank, and `shapes`.
  enum class Part : std::uint8_t { floor, analytic_solids, shapes, glass, panes, solids };

  // shaders/scenery/materials.glsl has the same list.
  enum class Material : std::uint8_t { none, frame, metal, sand, wood, ball, tiles, base, timber, stone };

  struct Vertex {
    glm::vec3 position;
    glm::vec3 normal;
    float material;
  };

  // Of solid k of the walls.
  static Material material_of(const Container& container, int k);

  // One copy of a shape's form, along its own axes and from its middle.
  static std::vector<Vertex> form_of(const Container& container, int k);

  explicit SceneryGeometry(const DisplayedState& displayed);

  // The first of a part's vertices, and their number.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> range_of(Part part) const;

  std::vector<Vertex> vertices;          // of all but the solids that have a shape
  std::vector<ShapeInstance> instances;  // of those, which belong to Part::shapes

 private:
  std::array<std::int64_t, 6> part_offsets_{};  // each part's first vertex, then the total
};

}  // namespace motes
