#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "render/program.hpp"
#include "sim/core/scene.hpp"

namespace motes {

// The transform from the container's frame to world space.
glm::mat4 container_to_world(const Container& container, double clock);

// Leaves room for the container to rotate.
double floor_height(const Container& container);

// The floor, the container and its solids, as triangles and lines.
class Scenery {
 public:
  enum class Part : std::uint8_t { floor, solids, edges, glass };

  struct Vertex {
    glm::vec3 position;
    glm::vec3 normal;
    glm::vec3 colour;
  };

  void build(const Container& container, double clock);

  // Draws into the current target with the bound program.
  void draw(Part part) const;

 private:
  std::array<GLint, 5> part_offsets_{};  // each part's first vertex, then the total
  gl::Object<gl::Kind::buffer> vertices_;
  gl::Object<gl::Kind::vertex_array> vertex_array_;
};

}  // namespace motes
