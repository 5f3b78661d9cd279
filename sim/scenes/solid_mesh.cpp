#include "sim/scenes/solid_mesh.hpp"

#include <algorithm>

#include "sim/base/platform.hpp"
#include "sim/base/statistics.hpp"
#include "sim/cpu/parallel.hpp"
#include "sim/scenes/closed_mesh.hpp"

namespace motes {
namespace {

using Corners = std::array<Vec3d, 3>;

constexpr std::array coordinates{&Vec3d::x, &Vec3d::y, &Vec3d::z};

double squared_distance(const Corners& triangle, const Vec3d& point) {
  const Vec3d normal = cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
  double nearest = HUGE_VAL;
  for (std::size_t k = 0; k < 3; ++k) {
    const Vec3d edge = triangle[(k + 1) % 3] - triangle[k];
    const Vec3d from = point - triangle[k];
    if (dot(cross(edge, from), normal) > 0) continue;
    const Vec3d rest = from - edge * std::clamp(dot(from, edge) / dot(edge, edge), 0.0, 1.0);
    nearest = std::min(nearest, dot(rest, rest));
  }
  if (nearest < HUGE_VAL) return nearest;
  const double height = dot(point - triangle[0], normal);
  return height * height / dot(normal, normal);
}

// How far a ray from inside goes before it leaves through this triangle; infinite if it does not.
double distance_to_exit(const Corners& triangle, const Vec3d& origin, const Vec3d& direction) {
  const Vec3d a = triangle[0] - origin;
  const Vec3d b = triangle[1] - origin;
  const Vec3d c = triangle[2] - origin;
  if (dot(cross(a, b), direction) < 0 || dot(cross(b, c), direction) < 0 || dot(cross(c, a), direction) < 0)
    return HUGE_VAL;
  const Vec3d normal = cross(b - a, c - a);
  const double distance = dot(a, normal) / dot(direction, normal);
  return distance > 0 ? distance : HUGE_VAL;
}

// The lower quartile of the thickness along the normal, at points spread evenly over the area.
double typical_thickness(const TriangleMesh& mesh, double area, double largest) {
  const double samples = std::clamp(2e7 / static_cast<double>(mesh.triangles.size()), 24.0, 200.0);
  std::vector<double> thicknesses;
  double covered = 0;
  for (const auto& triangle : mesh.triangles) {
    const Vec3d normal = mesh.normal(triangle);
    covered += length(normal) / 2;
    const auto due = static_cast<std::size_t>(std::lround(samples * covered / area));
    if (due <= thicknesses.size()) continue;
    const auto [a, b, c] = mesh.corners(triangle);
    const Vec3d origin = a * 0.31 + b * 0.33 + c * 0.36;
    const Vec3d inwards = normal * (-1 / length(normal));
    double nearest = largest;
    for (const auto& other : mesh.triangles)
      nearest = std::min(nearest, distance_to_exit(mesh.corners(other), origin, inwards));
    thicknesses.resize(due, nearest);
  }
  std::ranges::sort(thicknesses);
  return quantile(thicknesses, 0.25);
}

// The finest grid within the limits of memory and time. `area` and `perimeter` are sums over the triangles.
void choose_grid(SolidMesh& mesh, double area, double perimeter) {
  constexpr double max_nodes = 1 << 20;
  constexpr double max_nodes_on_triangles = 4e6;
  constexpr double margin = 3;
  for (mesh.voxel = largest_of(mesh.half) / 256;; mesh.voxel *= 1.02) {
    const auto along = [&](double half) { return std::ceil(2 * (half / mesh.voxel + margin)) + 1; };
    const Vec3d nodes{along(mesh.half.x), along(mesh.half.y), along(mesh.half.z)};
    mesh.nodes = cast<int>(nodes);
    if (nodes.x * nodes.y * nodes.z <= max_nodes &&
        (area / mesh.voxel + perimeter) / mesh.voxel <= max_nodes_on_triangles)
      return;
  }
}

// Calls `use(u, v)` for the whole numbers within `margin` of a triangle's projection onto two axes.
template <class Use>
void rasterise(const Corners& triangle, double Vec3d::* u, double Vec3d::* v, double margin, const Use& use) {
  const auto [bottom, top] = std::minmax({triangle[0].*v, triangle[1].*v, triangle[2].*v});
  for (auto row = static_cast<int>(std::ceil(bottom - margin)); row <= top + margin; ++row) {
    double left = HUGE_VAL;
    double right = -HUGE_VAL;
    for (std::size_t k = 0; k < 3; ++k) {
      const Vec3d& a = triangle[k];
      const Vec3d edge = triangle[(k + 1) % 3] - a;
      if (std::abs(a.*v + edge.*v / 2 - row) > std::abs(edge.*v) / 2 + margin * 1.001) continue;
      for (const double side : {-margin, margin}) {
        const double along = edge.*v == 0 ? 0 : std::clamp((row + side - a.*v) / edge.*v, 0.0, 1.0);
        left = std::min(left, a.*u + edge.*u * along);
        right = std::max(right, a.*u + edge.*u * along);
      }
    }
    if (left > right) continue;
    for (auto column = static_cast<int>(std::ceil(left - margin)); column <= right + margin; ++column)
      use(column, row);
  }
}

// After Bridson's makelevelset3: exact distances beside each triangle, sweeps that offer each node its
// neighbours' nearest triangles, and the sign from the winding number along z. Lengths are in voxels.
class FieldBuilder {
 public:
  explicit FieldBuilder(const SolidMesh& mesh)
      : surface_(&mesh.surface),
        counts_{mesh.nodes.x, mesh.nodes.y, mesh.nodes.z},
        nodes_(static_cast<std::size_t>(mesh.nodes.x) * mesh.nodes.y * mesh.nodes.z) {
    const Vec3d middle = (cast<double>(mesh.nodes) - Vec3d{1, 1, 1}) * 0.5;
    for (const Vec3<float>& vertex : surface_->vertices)
      vertices_.push_back((cast<double>(vertex) - mesh.middle) * (1 / mesh.voxel) + middle);
  }

  std::vector<float> build(double swelling) {
    for (int triangle = 0; triangle < std::ssize(surface_->triangles); ++triangle) {
      seed(triangle);
      add_crossings(corners(triangle));
    }
    for (std::size_t pass = 0; pass < 6; ++pass) sweep(pass % 3);
    std::vector<float> distances(nodes_.size());
    const std::size_t layer = nodes_.size() / counts_[2];
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (i >= layer) nodes_[i].winding += nodes_[i - layer].winding;
      const double distance = std::sqrt(nodes_[i].squared);
      distances[i] = static_cast<float>((nodes_[i].winding != 0 ? -distance : distance) - swelling);
    }
    return distances;
  }

 private:
  using Place = std::array<int, 3>;

  struct Node {
    double squared = HUGE_VAL;
    int triangle = -1;
    int winding = 0;  // until the end, only its change from the node below
  };

  [[nodiscard]] Corners corners(int triangle) const {
    const auto& [a, b, c] = surface_->triangles[static_cast<std::size_t>(triangle)];
    return {vertices_[a], vertices_[b], vertices_[c]};
  }

  Node& at(const Place& place) {
    return nodes_[(static_cast<std::size_t>(place[2]) * counts_[1] + place[1]) * counts_[0] + place[0]];
  }

  // Returns the node's nearest triangle so far.
  int offer(const Place& place, int triangle) {
    Node& node = at(place);
    if (triangle < 0 || triangle == node.triangle) return node.triangle;
    const double squared =
        squared_distance(corners(triangle), cast<double>(Vec3<int>{place[0], place[1], place[2]}));
    if (squared < node.squared) node = {squared, triangle, node.winding};
    return node.triangle;
  }

  void seed(int index) {
    const Corners triangle = corners(index);
    const Vec3d normal = cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
    const auto up = static_cast<std::size_t>(
        std::ranges::max_element(coordinates, {}, [&](auto axis) { return std::abs(normal.*axis); }) -
        coordinates.begin());
    const auto u = coordinates[(up + 1) % 3];
    const auto v = coordinates[(up + 2) % 3];
    const auto w = coordinates[up];
    if (normal.*w == 0) return;
    const std::pair<double, double> heights = std::minmax({triangle[0].*w, triangle[1].*w, triangle[2].*w});
    rasterise(triangle, u, v, 1, [&](int column, int row) {
      const Vec3d& a = triangle[0];
      const double plane = a.*w - (normal.*u * (column - a.*u) + normal.*v * (row - a.*v)) / normal.*w;
      Place place{};
      place[(up + 1) % 3] = column;
      place[(up + 2) % 3] = row;
      const double top = std::min(plane + 2, heights.second + 1);
      for (place[up] = static_cast<int>(std::ceil(std::max(plane - 2, heights.first - 1))); place[up] <= top;
           ++place[up])
        offer(place, index);
    });
  }

  // The arithmetic is exact, and ties are broken alike on both sides of an edge, so no ray slips between two
  // triangles.
  void add_crossings(const Corners& triangle) {
    constexpr double unit = 1 << 16;
    rasterise(triangle, &Vec3d::x, &Vec3d::y, 0.01, [&](int x, int y) {
      const auto snapped = [&](const Vec3d& corner) {
        return Vec3d{std::round(corner.x * unit) - x * unit, std::round(corner.y * unit) - y * unit, 0};
      };
      int sides = 0;
      double area = 0;
      double moment = 0;
      for (std::size_t k = 0; k < 3; ++k) {
        const Vec3d a = snapped(triangle[(k + 1) % 3]);
        const Vec3d b = snapped(triangle[(k + 2) % 3]);
        const double weight = cross(a, b).z;
        const std::array side{weight, a.y - b.y, b.x - a.x};
        sides += side > std::array<double, 3>{} ? 1 : 0;
        area += weight;
        moment += weight * triangle[k].z;
      }
      if (sides % 3 == 0 && area != 0)
        at({x, y, static_cast<int>(std::ceil(moment / area))}).winding += sides == 0 ? 1 : -1;
    });
  }

  void sweep(std::size_t axis) {
    const std::size_t inner = axis == 0 ? 1 : 0;
    const std::size_t outer = 3 - axis - inner;
    cpu::for_pieces(platform::usable_cores(), counts_[outer], [&](std::int64_t slice) {
      Place place{};
      place[outer] = static_cast<int>(slice);
      for (place[inner] = 0; place[inner] < counts_[inner]; ++place[inner]) {
        int nearest = -1;
        for (place[axis] = 0; place[axis] < counts_[axis]; ++place[axis]) nearest = offer(place, nearest);
        while (--place[axis] >= 0) nearest = offer(place, nearest);
      }
      return true;
    });
  }

  const TriangleMesh* surface_;
  Place counts_;
  std::vector<Node> nodes_;
  std::vector<Vec3d> vertices_;
};

}  // namespace

std::shared_ptr<const SolidMesh> make_solid_mesh(const TriangleMesh& triangles) {
  auto mesh = std::make_shared<SolidMesh>();
  mesh->surface = closed_mesh(triangles);
  const TriangleMesh& surface = mesh->surface;
  const BoundingBox bounds = bounds_of(surface);
  mesh->middle = bounds.middle();
  mesh->half = (bounds.high - bounds.low) * 0.5;
  double area = 0;
  double perimeter = 0;
  for (const auto& triangle : surface.triangles) {
    const auto [a, b, c] = surface.corners(triangle);
    area += length(surface.normal(triangle)) / 2;
    perimeter += length(b - a) + length(c - b) + length(a - c);
    mesh->volume += volume_under(surface, triangle, mesh->middle);
  }
  mesh->thickness = typical_thickness(surface, area, 2 * largest_of(mesh->half));
  choose_grid(*mesh, area, perimeter);
  // A wall that is thinner than a voxel's diagonal could pass between the nodes.
  mesh->swelling = std::max(std::numbers::sqrt3 * mesh->voxel - mesh->thickness, 0.0) / 2;
  mesh->distances = FieldBuilder(*mesh).build(mesh->swelling / mesh->voxel);
  return mesh;
}

}  // namespace motes
