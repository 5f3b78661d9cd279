#include <algorithm>

#include "sim/cpu/parallel.hpp"
#include "sim/models/tree/cpu_tree.hpp"
#include "sim/models/tree/params.hpp"

namespace motes::tree {
namespace {

// Finds the points nearest to one of the tree's own.
class NeighbourSearch {
 public:
  NeighbourSearch(const Walk<double>& walk, std::size_t wanted) : walk_(walk), wanted_(wanted) {}

  // The mass of all but the farthest of them, divided by the volume of the sphere that reaches the farthest.
  double density_at(std::uint32_t own) {
    nearest_.clear();
    visit(walk_.nodes[0], own);
    double mass = 0;
    for (const auto& [squared, each] : std::span(nearest_).subspan(1)) mass += each;
    return mass > 0 ? mass / (unit_ball_volume * std::pow(nearest_.front().first, 1.5)) : 0;
  }

 private:
  [[nodiscard]] bool would_take(double squared) const {
    return nearest_.size() < wanted_ || squared < nearest_.front().first;
  }

  void visit(const Node<double>& node, std::uint32_t own) {  // NOLINT(misc-no-recursion): a tree has few levels
    const Vec3d at = walk_.points[own].position;
    const Vec3d gap = gap_between(at, node.bounds);
    if (!would_take(dot(gap, gap))) return;
    const auto contains_own = [&](const Node<double>& cell) {
      return own - cell.links.bodies.first < cell.links.bodies.count;
    };
    if (!node.links.is_leaf()) {
      // Its own cell comes first, which soon shrinks the search.
      const std::span children(walk_.nodes + node.links.children.first(), node.links.children.count());
      for (const bool own_cell : {true, false}) {
        for (const Node<double>& child : children) {
          if (contains_own(child) == own_cell) visit(child, own);
        }
      }
      return;
    }
    for (std::uint32_t j = node.links.bodies.first, end = j + node.links.bodies.count; j < end; ++j) {
      const Vec3d apart = walk_.points[j].position - at;
      if (j == own || !would_take(dot(apart, apart))) continue;
      if (nearest_.size() == wanted_) {
        std::ranges::pop_heap(nearest_);
        nearest_.pop_back();
      }
      nearest_.emplace_back(dot(apart, apart), walk_.points[j].mass);
      std::ranges::push_heap(nearest_);
    }
  }

  Walk<double> walk_;
  std::size_t wanted_;
  std::vector<std::pair<double, double>> nearest_;  // a max-heap of squared distances, with the masses
};

}  // namespace

std::optional<std::vector<double>> neighbour_densities(std::span<const Body> bodies, int threads,
                                                       JobControl& control) {
  std::vector<double> densities(bodies.size());
  if (bodies.size() < 3) return densities;
  CpuTree<double> tree;
  tree.sort(points_of(bodies), threads);
  tree.build({1}, threads);
  const Walk<double> walk = tree.walk(0, {});
  constexpr std::int64_t piece_size = 1024;
  const bool complete = cpu::for_pieces(threads, std::ssize(bodies) / piece_size + 1, [&](std::int64_t piece) {
    NeighbourSearch search(walk, 32);
    for (std::int64_t i = piece * piece_size;
         i < std::min<std::int64_t>((piece + 1) * piece_size, std::ssize(bodies)); ++i)
      densities[walk.order[i]] = search.density_at(static_cast<std::uint32_t>(i));
    return !control.cancelled();
  });
  return complete ? std::optional(std::move(densities)) : std::nullopt;
}

}  // namespace motes::tree
