#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/core/solid_shape.hpp"

namespace motes {

struct TriangleMesh {
  static constexpr std::size_t max_triangles = 1'000'000;
  using Triangle = std::array<std::uint32_t, 3>;

  std::vector<Vec3<float>> vertices;
  std::vector<Triangle> triangles;

  [[nodiscard]] std::array<Vec3d, 3> corners(const Triangle& triangle) const {
    return {cast<double>(vertices[triangle[0]]), cast<double>(vertices[triangle[1]]),
            cast<double>(vertices[triangle[2]])};
  }

  // It is as long as twice the triangle's area.
  [[nodiscard]] Vec3d normal(const Triangle& triangle) const {
    const auto [a, b, c] = corners(triangle);
    return cross(b - a, c - a);
  }
};

// A closed surface and its distance field, in the units of its file.
struct SolidMesh {
  TriangleMesh surface;  // anticlockwise from outside
  Vec3d middle{0, 0, 0};
  Vec3d half{0, 0, 0};  // of the sides of its bounding box
  double volume = 0;
  double thickness = 0;  // under a quarter of its area, it is this thin or thinner

  double voxel = 1;
  double swelling = 0;  // how far the field's surface lies outside a mesh that is too thin for its voxels
  Vec3<int> nodes{0, 0, 0};
  std::vector<float> distances;

  [[nodiscard]] DistanceField field() const { return {distances.data(), nodes}; }
};

}  // namespace motes
