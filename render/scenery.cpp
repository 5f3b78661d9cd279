#include "render/scenery.hpp"

#include <algorithm>
#include <functional>
#include <glm/ext/matrix_transform.hpp>

#include "render/camera.hpp"
#include "sim/core/outline.hpp"

namespace motes {
namespace {

using Vertices = std::vector<Scenery::Vertex>;

constexpr glm::vec3 stone{0.42F, 0.44F, 0.5F};
constexpr glm::vec3 sand{0.55F, 0.43F, 0.27F};
constexpr glm::vec3 wood{0.2F, 0.09F, 0.04F};
constexpr glm::vec3 frame_colour{0.16F, 0.2F, 0.3F};
constexpr glm::vec3 up{0, 0, 1};

// Adds a surface of revolution about the vertical axis through `centre`. `profile` maps 0 to 1 onto (radius,
// height), and runs upwards on the outer side, which orients the normals.
void add_revolved(Vertices& vertices, const Vec3d& centre, int rings, const glm::vec3& colour,
                  const std::function<glm::dvec2(double)>& profile) {
  constexpr int sectors = 40;
  std::vector<Scenery::Vertex> grid;
  for (int ring = 0; ring <= rings; ++ring) {
    const double along = static_cast<double>(ring) / rings;
    const glm::dvec2 point = profile(along);
    const glm::dvec2 tangent = glm::normalize(profile(along + 1e-4) - point);
    for (int sector = 0; sector <= sectors; ++sector) {
      const Vec3d out{std::cos(two_pi<double> * sector / sectors), std::sin(two_pi<double> * sector / sectors),
                      0};
      grid.push_back({to_glm(centre + out * point.x + Vec3d{0, 0, point.y}),
                      to_glm(out * tangent.y - Vec3d{0, 0, tangent.x}), colour});
    }
  }
  for (int ring = 0; ring < rings; ++ring) {
    for (int sector = 0; sector < sectors; ++sector) {
      for (const int corner : {0, 1, sectors + 2, 0, sectors + 2, sectors + 1})
        vertices.push_back(grid[ring * (sectors + 1) + sector + corner]);
    }
  }
}

void add_cylinder(Vertices& vertices, const Vec3d& centre, double radius, double bottom, double top,
                  const glm::vec3& colour) {
  const Vec3d base{centre.x, centre.y, 0};
  add_revolved(vertices, base, 1, colour, [&](double t) { return glm::dvec2(radius * t, bottom); });
  add_revolved(vertices, base, 1, colour,
               [&](double t) { return glm::dvec2(radius, std::lerp(bottom, top, t)); });
  add_revolved(vertices, base, 1, colour, [&](double t) { return glm::dvec2(radius * (1 - t), top); });
}

Outline edges_of(const Walls<double>& walls) {
  Outline edges;
  add_box(edges, cast<float>(walls.low), cast<float>(walls.high));
  return edges;
}

// The polygon in which a plane cuts the box.
void add_plane(Vertices& vertices, const Walls<double>& walls, const Solid<double>& plane) {
  std::vector<Vec3d> corners;
  Vec3d sum{0, 0, 0};
  const Outline edges = edges_of(walls);
  for (std::size_t k = 0; k < edges.size(); k += 2) {
    const Vec3d a = cast<double>(edges[k]);
    const Vec3d b = cast<double>(edges[k + 1]);
    const double distance_a = gap_to(plane, a).distance;
    const double distance_b = gap_to(plane, b).distance;
    if ((distance_a < 0) != (distance_b < 0))
      sum += corners.emplace_back(a + (b - a) * (distance_a / (distance_a - distance_b)));
  }
  if (corners.size() < 3) return;
  const Vec3d centre = sum * (1.0 / static_cast<double>(corners.size()));
  const Vec3d first = corners.front() - centre;
  std::ranges::sort(corners, {}, [&](const Vec3d& corner) {
    return std::atan2(dot(cross(plane.normal, first), corner - centre), dot(first, corner - centre));
  });
  for (std::size_t k = 2; k < corners.size(); ++k) {
    for (const Vec3d& corner : {corners[0], corners[k - 1], corners[k]})
      vertices.push_back({to_glm(corner), to_glm(plane.normal), plane.normal.z > 0.5 ? sand : stone});
  }
}

void add_solid(Vertices& solids, Vertices& glass, const Walls<double>& walls, const Solid<double>& solid) {
  const double bottom = walls.low.z;
  const double top = walls.high.z;
  switch (solid.form) {
    case Form::sphere:
      add_revolved(solids, solid.centre, 20, stone, [&](double t) {
        return solid.radius * glm::dvec2(std::sin(std::numbers::pi * t), -std::cos(std::numbers::pi * t));
      });
      break;
    case Form::pillar:
      add_cylinder(solids, solid.centre, solid.radius, bottom, top, stone);
      break;
    case Form::plane:
      add_plane(solids, walls, solid);
      break;
    case Form::hourglass:
      add_revolved(glass, solid.centre, 32, frame_colour, [&](double t) {
        const double height = std::lerp(bottom, top, t) - solid.centre.z;
        return glm::dvec2(solid.bore(height), height);
      });
      add_cylinder(solids, solid.centre, solid.radius, bottom - 0.1 * solid.radius, bottom, wood);
      add_cylinder(solids, solid.centre, solid.radius, top, top + 0.1 * solid.radius, wood);
      break;
  }
}

}  // namespace

glm::mat4 container_to_world(const Container& container, double clock) {
  const glm::vec3 centre = to_glm((container.low + container.high) * 0.5);
  const glm::mat4 rotated =
      glm::rotate(glm::translate(glm::mat4(1), centre), static_cast<float>(container.tilt(clock)), {0, 1, 0});
  return glm::translate(rotated, -centre);
}

double floor_height(const Container& container) {
  const Vec3d half = (container.high - container.low) * 0.5;
  return container.turn_every > 0 ? container.low.z + half.z - 1.08 * std::hypot(half.x, half.z)
                                  : container.low.z;
}

void Scenery::build(const Container& container, double clock) {
  const Walls<double> walls = container.walls<double>(clock);
  Vertices all;
  const Vec3d centre = (walls.low + walls.high) * 0.5;
  const double half_width = 1.3 * length(walls.high - walls.low);
  for (const int corner : {0, 1, 3, 0, 3, 2}) {
    all.push_back(
        {{centre.x + (corner % 2 == 0 ? -half_width : half_width),
          centre.y + (corner < 2 ? -half_width : half_width), floor_height(container) - 1e-4 * half_width},
         up,
         frame_colour});
  }
  part_offsets_[1] = static_cast<GLint>(all.size());
  Vertices glass;
  for (int k = 0; k < walls.solid_count; ++k) add_solid(all, glass, walls, walls.solids[k]);
  part_offsets_[2] = static_cast<GLint>(all.size());
  if (glass.empty()) {
    for (const Vec3<float>& point : edges_of(walls))
      all.push_back({{point.x, point.y, point.z}, up, frame_colour});
  }
  part_offsets_[3] = static_cast<GLint>(all.size());
  all.insert(all.end(), glass.begin(), glass.end());
  part_offsets_[4] = static_cast<GLint>(all.size());

  glBindVertexArray(vertex_array_.name());
  glBindBuffer(GL_ARRAY_BUFFER, vertices_.name());
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(all.size() * sizeof(Vertex)), all.data(),
               GL_STREAM_DRAW);
  for (GLuint attribute = 0; attribute < 3; ++attribute) {
    glEnableVertexAttribArray(attribute);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer
    const void* const offset = reinterpret_cast<void*>(attribute * sizeof(glm::vec3));
    glVertexAttribPointer(attribute, 3, GL_FLOAT, GL_FALSE, sizeof(Vertex), offset);
  }
}

void Scenery::draw(Part part) const {
  const auto index = static_cast<std::size_t>(part);
  glBindVertexArray(vertex_array_.name());
  glDrawArrays(part == Part::edges ? GL_LINES : GL_TRIANGLES, part_offsets_.at(index),
               part_offsets_.at(index + 1) - part_offsets_.at(index));
}

}  // namespace motes
