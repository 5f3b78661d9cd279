#pragma once

#include "render/gl/program.hpp"
#include "render/scenery/scenery_geometry.hpp"
#include "render/view/vertex_buffers.hpp"

namespace motes {

// A SceneryGeometry in OpenGL's buffers.
class Scenery {
 public:
  using Part = SceneryGeometry::Part;

  void build(const DisplayedState& displayed);

  // Draws into the current target with the bound program.
  void draw(Part part) const;

 private:
  // One copy of a shape's form. It is kept from frame to frame, since a mesh may have a million triangles.
  struct ShapeBuffer {
    std::shared_ptr<const SolidGeometry> geometry;
    gl::Mesh triangles{3, 3, 1};
  };

  std::optional<SceneryGeometry> geometry_;
  std::vector<ShapeBuffer> shapes_;  // for each of the scene's solids
  gl::Mesh triangles_{3, 3, 1};
};

}  // namespace motes
