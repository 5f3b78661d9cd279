#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "render/program.hpp"
#include "sim/core/scene.hpp"

namespace motes {

// From the container's frame to the world's.
glm::mat4 placement_of(const Container& container, double clock);

// The height of the floor, with room for the container to turn.
double floor_under(const Container& container);

// The floor, the container and its solids, as triangles and lines.
class Scenery {
 public:
  enum class Part : std::uint8_t { floor, solids, edges, glass };

  struct Vertex {
    glm::vec3 position;
    glm::vec3 normal;
    glm::vec3 colour;
  };

  void shape(const Container& container, double clock);

  // With the program in use, into the current target.
  void draw(Part part) const;

 private:
  std::array<GLint, 5> starts_{};  // of each part
  gl::Object<gl::Kind::buffer> vertices_;
  gl::Object<gl::Kind::vertex_array> layout_;
};

}  // namespace motes
