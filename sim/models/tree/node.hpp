#pragma once

#include "sim/models/tree/keys.hpp"
#include "sim/models/tree/law.hpp"

namespace motes::tree {

// Consecutive nodes, in one word. The root is nobody's child, so a leaf has the value that names it.
struct Siblings {
  std::uint32_t packed;

  static constexpr std::uint32_t most_nodes = 1U << 29U;

  static MOTES_HD Siblings of(std::uint32_t first, std::uint32_t count) { return {first * 8 + count - 1}; }
  [[nodiscard]] MOTES_HD std::uint32_t first() const { return packed / 8; }
  [[nodiscard]] MOTES_HD std::uint32_t count() const { return packed % 8 + 1; }
};

template <class T>
struct Bounds {
  Vec3<T> low, high;

  [[nodiscard]] MOTES_HD Bounds joined(const Bounds& other) const {
    return {lesser_each(low, other.low), greater_each(high, other.high)};
  }
};

// What the walk reads first is together, in 16 bytes.
template <class T>
struct alignas(16) Links {
  Range bodies;
  Siblings children;
  T opening_squared;  // from nearer than this, the multipole will not do

  [[nodiscard]] MOTES_HD bool is_leaf() const { return children.packed == 0; }
};

template <class T>
struct Node {
  Links<T> links;
  Multipole<T> multipole;
  Bounds<T> bounds;
};

// The cells that are shown hold similar shares of the bodies, so they are small where the bodies are dense.
template <class T>
MOTES_HD bool is_shown_whole(const Links<T>& cell, std::uint32_t all_bodies) {
  return cell.is_leaf() || cell.bodies.count <= all_bodies / 400;
}

// Calls `show(bounds)` for the node's children that are shown, or for itself if it is the only one.
template <class T, class Show>
MOTES_HD void show_children(const Node<T>* nodes, std::uint32_t index, Show& show) {
  const std::uint32_t all_bodies = nodes[0].links.bodies.count;
  const Links<T> links = nodes[index].links;
  if (is_shown_whole(links, all_bodies)) {
    if (index == 0) show(nodes[0].bounds);
    return;
  }
  for (std::uint32_t k = 0; k < links.children.count(); ++k) {
    const Node<T>& child = nodes[links.children.first() + k];
    if (is_shown_whole(child.links, all_bodies)) show(child.bounds);
  }
}

// Whether a cell is too near to any point of a group's bounds. What is not a number is not, so that a ruined
// state does not take N^2 time.
template <class T>
MOTES_HD bool must_open(const Links<T>& cell, const Vec3<T>& centre, const Bounds<T>& group) {
  const Vec3<T> outside = greater_each(group.low - centre, centre - group.high);
  const Vec3<T> gap{positive_part(outside.x), positive_part(outside.y), positive_part(outside.z)};
  return dot(gap, gap) <= cell.opening_squared;
}

// Measures a node from its bodies, or from its children, which must have been measured. Offsets are from the
// first of them, so that bodies at one point have their centre exactly there.
template <class T>
MOTES_HD void measure(Node<T>* nodes, std::uint32_t index, const PointMass<T>* points, T theta) {
  const Links<T> links = nodes[index].links;
  const bool leaf = links.is_leaf();
  const std::uint32_t parts = leaf ? links.bodies.count : links.children.count();
  const PointMass<T>* const bodies = points + links.bodies.first;
  const Node<T>* const children = nodes + links.children.first();

  const Vec3<T> origin = (leaf ? bodies[0] : children[0].multipole.centre).position;
  Bounds<T> bounds{origin, origin};
  Vec3<T> moment{0, 0, 0};
  T mass = 0;
  for (std::uint32_t k = 0; k < parts; ++k) {
    const PointMass<T> part = leaf ? bodies[k] : children[k].multipole.centre;
    bounds = bounds.joined(leaf ? Bounds<T>{part.position, part.position} : children[k].bounds);
    moment += (part.position - origin) * part.mass;
    mass += part.mass;
  }
  Multipole<T> whole{{origin + moment * (mass > 0 ? 1 / mass : 0), mass}, 0, 0, 0, 0, 0, 0, 0};
  for (std::uint32_t k = 0; k < parts; ++k) {
    const PointMass<T> part = leaf ? bodies[k] : children[k].multipole.centre;
    whole.add(part.position - whole.centre.position, part.mass);
    if (!leaf) whole.add_matrix(children[k].multipole);
  }
  whole.half_trace = (whole.xx + whole.yy + whole.zz) / 2;

  // Barnes's (1994) criterion: side / theta, plus how far the mass lies off the middle.
  const Vec3<T> sides = bounds.high - bounds.low;
  const T opening = greater(sides.x, greater(sides.y, sides.z)) / greater(theta, T(1e-9)) +
                    length(bounds.low + sides * T(0.5) - whole.centre.position);
  nodes[index] = {{links.bodies, links.children, opening * opening}, whole, bounds};
}

}  // namespace motes::tree
