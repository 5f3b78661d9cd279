#pragma once

#include "sim/core/mesh.hpp"

namespace motes {

struct BoundingBox {
  Vec3d low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vec3d high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void add(const Vec3d& point) {
    low = lesser_each(low, point);
    high = greater_each(high, point);
  }
  [[nodiscard]] Vec3d middle() const { return (low + high) * 0.5; }
};

BoundingBox bounds_of(const TriangleMesh& mesh);

// The signed volume of the tetrahedron between a triangle and a point.
double volume_under(const TriangleMesh& mesh, const TriangleMesh::Triangle& triangle, const Vec3d& apex);

// Welds duplicated vertices, and turns every triangle to face outwards. Applying it again changes no triangle.
// Throws InputError unless the result encloses a volume.
TriangleMesh closed_mesh(const TriangleMesh& mesh);

}  // namespace motes
