#include "sim/scenes/closed_mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes {
namespace {

using Triangle = TriangleMesh::Triangle;

void flip(Triangle& triangle) {
  std::swap(triangle[1], triangle[2]);
}

// Merges the vertices that are equal, or that round to the same multiple of a `tolerance` above 0. Triangles
// that collapse are dropped.
TriangleMesh welded(const TriangleMesh& mesh, double tolerance) {
  const auto key = [&](float x) { return tolerance > 0 ? static_cast<float>(std::round(x / tolerance)) : x; };
  std::vector<std::pair<std::array<float, 3>, std::size_t>> sorted;
  sorted.reserve(mesh.vertices.size());
  for (const Vec3<float>& v : mesh.vertices) sorted.push_back({{key(v.x), key(v.y), key(v.z)}, sorted.size()});
  std::ranges::sort(sorted);
  TriangleMesh result;
  std::vector<std::uint32_t> renamed(sorted.size());
  for (std::size_t k = 0; k < sorted.size(); ++k) {
    if (k == 0 || sorted[k].first != sorted[k - 1].first)
      result.vertices.push_back(mesh.vertices[sorted[k].second]);
    renamed[sorted[k].second] = static_cast<std::uint32_t>(result.vertices.size() - 1);
  }
  for (const auto& [a, b, c] : mesh.triangles) {
    if (renamed[a] != renamed[b] && renamed[b] != renamed[c] && renamed[c] != renamed[a])
      result.triangles.push_back({renamed[a], renamed[b], renamed[c]});
  }
  return result;
}

struct HalfEdge {
  std::uint64_t ends;  // the lower vertex, then the higher
  std::uint32_t triangle;
  bool ascends;
};

// Calls `use` with the half-edges of each edge.
template <class Use>
void for_edges(const TriangleMesh& mesh, const Use& use) {
  std::vector<HalfEdge> all;
  all.reserve(3 * mesh.triangles.size());
  for (std::uint32_t index = 0; const auto& [a, b, c] : mesh.triangles) {
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)})
      all.push_back({std::uint64_t{std::min(from, to)} << 32U | std::max(from, to), index, from < to});
    ++index;
  }
  std::ranges::sort(all, {}, &HalfEdge::ends);
  for (auto first = all.begin(); first != all.end();) {
    const auto last =
        std::find_if(first, all.end(), [&](const HalfEdge& half) { return half.ends != first->ends; });
    use(std::span(first, last));
    first = last;
  }
}

// The edges that have one kind of fault.
struct FaultyEdges {
  std::int64_t count = 0;
  std::uint64_t example = 0;

  void add(const HalfEdge& half) {
    if (count++ == 0) example = half.ends;
  }

  void refuse(const TriangleMesh& mesh, std::string_view fault, std::string_view edges) const {
    if (count == 0) return;
    const auto place = [&](std::uint64_t vertex) {
      const Vec3<float>& v = mesh.vertices[vertex & 0xFFFFFFFFU];
      return fmt::format("({:g}, {:g}, {:g})", v.x, v.y, v.z);
    };
    throw InputError(fmt::format(
        "the mesh is {}: {} of its edges {}, such as that from {} to {}; repair it in a mesh editor", fault,
        format_count(count), edges, place(example >> 32U), place(example)));
  }
};

struct EdgeFaults {
  FaultyEdges open, branching, misdirected;

  explicit EdgeFaults(const TriangleMesh& mesh) {
    for_edges(mesh, [&](std::span<const HalfEdge> halves) {
      if (halves.size() % 2 == 1) {
        (halves.size() == 1 ? open : branching).add(halves[0]);
      } else if (2 * std::ranges::count_if(halves, &HalfEdge::ascends) != std::ssize(halves)) {
        misdirected.add(halves[0]);
      }
    });
  }
};

// In each connected patch, flips the triangles that are wound against the majority.
void wind_alike(TriangleMesh& mesh) {
  struct Neighbour {
    std::uint32_t triangle;
    bool opposed;
  };
  std::vector<std::vector<Neighbour>> neighbours(mesh.triangles.size());
  for_edges(mesh, [&](std::span<const HalfEdge> halves) {
    if (halves.size() != 2) return;
    for (const std::size_t k : {0U, 1U})
      neighbours[halves[k].triangle].push_back(
          {halves[1 - k].triangle, halves[0].ascends == halves[1].ascends});
  });
  std::vector<bool> seen(neighbours.size());
  for (std::uint32_t seed = 0; seed < neighbours.size(); ++seed) {
    if (seen[seed]) continue;
    seen[seed] = true;
    std::vector<Neighbour> patch{{seed, false}};
    for (std::size_t k = 0; k < patch.size(); ++k) {
      for (const auto& [next, opposed] : neighbours[patch[k].triangle]) {
        if (!seen[next]) patch.push_back({next, opposed != patch[k].opposed});
        seen[next] = true;
      }
    }
    const bool majority = 2 * std::ranges::count_if(patch, &Neighbour::opposed) > std::ssize(patch);
    for (const auto& [triangle, opposed] : patch) {
      if (opposed != majority) flip(mesh.triangles[triangle]);
    }
  }
}

// For each vertex, one that stands for all those to which it is connected.
std::vector<std::uint32_t> connected_components(const TriangleMesh& mesh) {
  std::vector<std::uint32_t> parent(mesh.vertices.size());
  std::iota(parent.begin(), parent.end(), 0U);
  const auto root = [&](std::uint32_t v) {
    while (parent[v] != v) v = parent[v] = parent[parent[v]];
    return v;
  };
  for (const auto& [a, b, c] : mesh.triangles) {
    for (const std::uint32_t other : {b, c}) parent[root(other)] = root(a);
  }
  for (std::uint32_t v = 0; v < parent.size(); ++v) parent[v] = root(v);
  return parent;
}

// Flips the shells that are inside out, and returns the volume. A shell within another may be a cavity, so it
// is flipped only if that one is.
double face_outwards(TriangleMesh& mesh, const Vec3d& middle) {
  struct Shell {
    BoundingBox bounds;
    double volume = 0;
    bool flipped = false;
  };
  const std::vector<std::uint32_t> shell_of = connected_components(mesh);
  std::map<std::uint32_t, Shell> shells;
  for (const Triangle& triangle : mesh.triangles) {
    Shell& shell = shells[shell_of[triangle[0]]];
    for (const Vec3d& corner : mesh.corners(triangle)) shell.bounds.add(corner);
    shell.volume += volume_under(mesh, triangle, middle);
  }
  std::vector<Shell*> by_size;
  by_size.reserve(shells.size());
  for (auto& [vertex, shell] : shells) by_size.push_back(&shell);
  std::ranges::stable_sort(by_size, {}, [](const Shell* shell) { return -std::abs(shell->volume); });
  const std::span largest = std::span(by_size).first(std::min<std::size_t>(by_size.size(), 256));
  double volume = 0;
  for (Shell* shell : by_size) {
    const auto around = std::ranges::find_if(largest, [&](const Shell* outer) {
      return std::abs(outer->volume) > std::abs(shell->volume) &&
             largest_of(greater_each(outer->bounds.low - shell->bounds.low,
                                     shell->bounds.high - outer->bounds.high)) < 0;
    });
    shell->flipped = around != largest.end() ? (*around)->flipped : shell->volume < 0;
    volume += shell->flipped ? -shell->volume : shell->volume;
  }
  for (Triangle& triangle : mesh.triangles) {
    if (shells[shell_of[triangle[0]]].flipped) flip(triangle);
  }
  return volume;
}

}  // namespace

BoundingBox bounds_of(const TriangleMesh& mesh) {
  BoundingBox bounds;
  for (const Triangle& triangle : mesh.triangles) {
    for (const Vec3d& corner : mesh.corners(triangle)) bounds.add(corner);
  }
  return bounds;
}

double volume_under(const TriangleMesh& mesh, const Triangle& triangle, const Vec3d& apex) {
  return dot(mesh.normal(triangle), mesh.corners(triangle)[0] - apex) / 6;
}

TriangleMesh closed_mesh(const TriangleMesh& mesh) {
  for (const Vec3<float>& v : mesh.vertices) {
    if (!(length(cast<double>(v)) <= 1e9)) {
      throw InputError(fmt::format(
          "the vertex ({:g}, {:g}, {:g}) is not finite, or is over 1e9 from the origin", v.x, v.y, v.z));
    }
  }
  const BoundingBox bounds = bounds_of(mesh);
  const double size = largest_of(bounds.high - bounds.low);
  if (!(size >= 1e-9)) throw InputError("the mesh encloses no volume: it is under 1e-9 across");
  TriangleMesh result = welded(mesh, 0);
  EdgeFaults faults(result);
  if (faults.open.count > 0) {
    // A program that computes a seam twice may round it differently.
    result = welded(result, 1e-5 * size);
    faults = EdgeFaults(result);
  }
  faults.open.refuse(result, "open", "border a hole");
  faults.branching.refuse(result, "damaged", "join an odd number of triangles");
  if (faults.misdirected.count > 0) {
    wind_alike(result);
    EdgeFaults(result).misdirected.refuse(result, "damaged", "join triangles that cannot all face outwards");
  }
  if (!(face_outwards(result, bounds.middle()) > 1e-9 * size * size * size))
    throw InputError("the mesh encloses no volume: it is flat");
  return result;
}

}  // namespace motes
