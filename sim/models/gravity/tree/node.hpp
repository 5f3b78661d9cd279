#pragma once

#include "sim/models/gravity/tree/keys.hpp"
#include "sim/models/gravity/tree/law.hpp"

namespace motes::tree {

// A run of consecutive nodes, packed into one word. The root is never a child, so the value 0 marks a leaf.
struct Siblings {
  std::uint32_t packed;

  static constexpr std::uint32_t max_nodes = 1U << 29U;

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

// The fields that the traversal reads first, together in 16 bytes.
template <class T>
struct alignas(16) Links {
  Range bodies;
  Siblings children;
  T opening_squared;  // the cell is opened at squared distances up to this

  [[nodiscard]] MOTES_HD bool is_leaf() const { return children.packed == 0; }
};

template <class T>
struct Node {
  Links<T> links;
  Multipole<T> multipole;
  Bounds<T> bounds;
};

// The cells that are drawn hold similar numbers of bodies, so they are small where the bodies are dense.
template <class T>
MOTES_HD bool is_drawn(const Links<T>& cell, std::uint32_t all_bodies) {
  return cell.is_leaf() || cell.bodies.count <= all_bodies / 400;
}

// Calls `show(bounds)` for those of the node's children that are drawn, or for the root if it is the only cell
// drawn.
template <class T, class Show>
MOTES_HD void show_children(const Node<T>* nodes, std::uint32_t index, Show& show) {
  const std::uint32_t all_bodies = nodes[0].links.bodies.count;
  const Links<T> links = nodes[index].links;
  if (is_drawn(links, all_bodies)) {
    if (index == 0) show(nodes[0].bounds);
    return;
  }
  for (std::uint32_t k = 0; k < links.children.count(); ++k) {
    const Node<T>& child = nodes[links.children.first() + k];
    if (is_drawn(child.links, all_bodies)) show(child.bounds);
  }
}

// From a point to the nearest point of a box.
template <class T>
MOTES_HD Vec3<T> gap_between(const Vec3<T>& point, const Bounds<T>& box) {
  const Vec3<T> outside = greater_each(box.low - point, point - box.high);
  return {positive_part(outside.x), positive_part(outside.y), positive_part(outside.z)};
}

// From a point within a box to its farthest corner.
template <class T>
MOTES_HD T bounding_radius(const Vec3<T>& point, const Bounds<T>& box) {
  return length(greater_each(box.high - point, point - box.low));
}

// The opening criterion: whether a cell is too close to any point of a group's bounding box. NaN gives false,
// so that a state that has blown up does not take O(N^2) time.
template <class T>
MOTES_HD bool must_open(const Links<T>& cell, const Vec3<T>& centre, const Bounds<T>& group) {
  const Vec3<T> gap = gap_between(centre, group);
  return dot(gap, gap) <= cell.opening_squared;
}

// The distance from a cell's centre of mass within which it is always opened.
template <class T>
struct Opening {
  T theta;
  bool is_bounding_radius = false;  // instead, for a method that has further criteria of its own

  [[nodiscard]] MOTES_HD T distance(const Vec3<T>& centre, const Bounds<T>& bounds) const {
    if (is_bounding_radius) return bounding_radius(centre, bounds);
    // Barnes's (1994) criterion: side / theta, plus the offset of the centre of mass from the cell's middle.
    const Vec3<T> sides = bounds.high - bounds.low;
    return greater(sides.x, greater(sides.y, sides.z)) / greater(theta, T(1e-9)) +
           length(bounds.low + sides * T(0.5) - centre);
  }
};

// Sums over a node's parts. Offsets are taken from the first of them, so that coincident bodies have their
// centre of mass exactly at their position.
template <class T>
struct Moments {
  Bounds<T> bounds;
  Vec3<T> moment;
  T mass;

  MOTES_HD void add(const Vec3<T>& origin, const PointMass<T>& part, const Bounds<T>& of_part) {
    bounds = bounds.joined(of_part);
    moment += (part.position - origin) * part.mass;
    mass += part.mass;
  }

  [[nodiscard]] MOTES_HD PointMass<T> centre(const Vec3<T>& origin) const {
    return {origin + moment * (mass > 0 ? 1 / mass : 0), mass};
  }
};

template <class T>
MOTES_HD Node<T> complete_node(const Links<T>& links, const Multipole<T>& moments, const Bounds<T>& bounds,
                               Opening<T> rule) {
  Multipole<T> multipole = moments;
  multipole.half_trace = (multipole.xx + multipole.yy + multipole.zz) / 2;
  const T opening = rule.distance(multipole.centre.position, bounds);
  // A cell of massless bodies is never opened.
  return {
      {links.bodies, links.children, multipole.centre.mass > 0 ? opening * opening : T(-1)}, multipole, bounds};
}

// Computes a node's bounds and multipole from its bodies, or from its children, which must be complete.
template <class T>
MOTES_HD void compute_multipole(Node<T>* nodes, std::uint32_t index, const PointMass<T>* points,
                                Opening<T> rule) {
  const Links<T> links = nodes[index].links;
  const bool leaf = links.is_leaf();
  const std::uint32_t parts = leaf ? links.bodies.count : links.children.count();
  const PointMass<T>* const bodies = points + links.bodies.first;
  const Node<T>* const children = nodes + links.children.first();

  const Vec3<T> origin = (leaf ? bodies[0] : children[0].multipole.centre).position;
  Moments<T> moments{{origin, origin}, {0, 0, 0}, 0};
  for (std::uint32_t k = 0; k < parts; ++k) {
    const PointMass<T> part = leaf ? bodies[k] : children[k].multipole.centre;
    moments.add(origin, part, leaf ? Bounds<T>{part.position, part.position} : children[k].bounds);
  }
  Multipole<T> multipole{moments.centre(origin), 0, 0, 0, 0, 0, 0, 0};
  for (std::uint32_t k = 0; k < parts; ++k) {
    const PointMass<T> part = leaf ? bodies[k] : children[k].multipole.centre;
    multipole.add(part.position - multipole.centre.position, part.mass);
    if (!leaf) multipole.add_matrix(children[k].multipole);
  }
  nodes[index] = complete_node(links, multipole, moments.bounds, rule);
}

}  // namespace motes::tree
