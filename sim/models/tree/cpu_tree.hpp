#pragma once

#include <span>
#include <vector>

#include "sim/cpu/sort.hpp"
#include "sim/models/tree/loops.hpp"

namespace motes::tree {

// The tree in host memory. Each stage uses all the threads that it is given.
template <class T>
class CpuTree {
 public:
  static constexpr int sort_passes = 6;

  void sort(std::span<const PointMass<T>> points, int threads);
  void build(T theta, int threads);

  [[nodiscard]] std::int64_t group_count() const { return std::ssize(groups_); }
  [[nodiscard]] GroupWalk<T> walk(std::int64_t group, T softening_squared, const Vec3Array<T>& sums) const {
    return {nodes_.data(),     points_.data(),
            order_.data(),     groups_[static_cast<std::size_t>(group)],
            softening_squared, sums};
  }
  [[nodiscard]] Outline outline() const;
  [[nodiscard]] std::size_t bytes() const {
    return sorter_.bytes() + points_.capacity() * sizeof(PointMass<T>) + nodes_.capacity() * sizeof(Node<T>) +
           (order_.capacity() + groups_.capacity()) * sizeof(std::uint32_t);
  }

 private:
  void split_level(std::size_t begin, std::size_t end, int threads);

  cpu::Sorter<std::uint64_t> sorter_;
  std::vector<PointMass<T>> points_;
  std::vector<std::uint32_t> order_;
  std::vector<Node<T>> nodes_;  // level by level
  std::vector<std::uint32_t> groups_;
};

}  // namespace motes::tree
