#pragma once

#include <fmt/format.h>

#include <string>

#include "sim/core/mesh.hpp"

namespace motes::test {

// Adds a box, with its faces anticlockwise from outside.
inline TriangleMesh with_box(TriangleMesh mesh, const Vec3<float>& low, const Vec3<float>& high) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (int k = 0; k < 8; ++k)
    mesh.vertices.push_back({k % 2 == 0 ? low.x : high.x, k % 4 < 2 ? low.y : high.y, k < 4 ? low.z : high.z});
  constexpr std::array<std::array<std::uint32_t, 4>, 6> faces{
      {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}}};
  for (const auto& [a, b, c, d] : faces) {
    mesh.triangles.push_back({first + a, first + b, first + c});
    mesh.triangles.push_back({first + a, first + c, first + d});
  }
  return mesh;
}

inline std::string as_ascii_stl(const TriangleMesh& mesh) {
  std::string text = "solid part\n";
  for (const auto& triangle : mesh.triangles) {
    text += " facet normal 0 0 0\n  outer loop\n";
    for (const Vec3d& v : mesh.corners(triangle))
      text += fmt::format("   vertex {:e} {:e} {:e}\n", v.x, v.y, v.z);
    text += "  endloop\n endfacet\n";
  }
  return text + "endsolid part\n";
}

}  // namespace motes::test
