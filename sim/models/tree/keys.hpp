#pragma once

#include <cstdint>

#include "sim/base/vec3.hpp"

// The order of the bodies, and how it is cut into cells. Keys decide only which bodies share a cell. A cell's
// size is measured from its bodies, so one that lies outside the keys' cube costs a little time and no
// accuracy.
namespace motes::tree {

inline constexpr int key_bits = 63;
inline constexpr std::uint32_t leaf_size = 16;
inline constexpr std::uint32_t group_size = 96;  // bodies that walk the tree together

// Every child takes three bits of the keys or, where they are equal, of the indices; once it may take fewer.
inline constexpr int most_levels = 35;

// The keys' cube is placed by the quartiles of this many bodies, which a runaway does not move.
inline constexpr int sample_size = 128;

MOTES_HD std::int64_t sampled(int k, std::int64_t count) {
  return count * k / sample_size;
}

struct KeyFrame {
  Vec3<float> centre;
  float steps_per_length;
};

// `sorted` holds the sample's coordinates, each in rising order. Rounding to a power of two keeps the cells
// still from step to step.
MOTES_HD KeyFrame frame_of(const Vec3Array<float>& sorted) {
  const auto last = sample_size - 1;
  Vec3<float> spread = sorted.get(3 * sample_size / 4) - sorted.get(sample_size / 4);
  if (!(spread.x + spread.y + spread.z > 0)) spread = sorted.get(last) - sorted.get(0);
  const float unit =
      std::exp2(std::ceil(std::log2(greater(greater(spread.x, spread.y), greater(spread.z, 1e-20F)))));
  const Vec3<float> middle = sorted.get(sample_size / 2) * (1 / unit);
  return {Vec3<float>{std::rint(middle.x), std::rint(middle.y), std::rint(middle.z)} * unit, 0x1p13F / unit};
}

// The 21 bits of a coordinate, with two zeros after each.
MOTES_HD std::uint64_t spread_bits(float steps) {
  std::uint64_t bits = static_cast<std::uint32_t>(lesser(positive_part(steps + 0x1p20F), 0x1p21F - 1));
  bits = (bits | bits << 32U) & 0x1F00000000FFFFU;
  bits = (bits | bits << 16U) & 0x1F0000FF0000FFU;
  bits = (bits | bits << 8U) & 0x100F00F00F00F00FU;
  bits = (bits | bits << 4U) & 0x10C30C30C30C30C3U;
  return (bits | bits << 2U) & 0x1249249249249249U;
}

// Morton's order.
template <class T>
MOTES_HD std::uint64_t key_of(const KeyFrame& frame, const Vec3<T>& position) {
  const Vec3<float> steps = (cast<float>(position) - frame.centre) * frame.steps_per_length;
  return spread_bits(steps.x) << 2U | spread_bits(steps.y) << 1U | spread_bits(steps.z);
}

struct Range {
  std::uint32_t first;
  std::uint32_t count;
};

// How many lie below the highest bit in which the keys differ. Equal keys are simply halved.
template <class Keys>
MOTES_HD std::uint32_t lower_half(const Keys& keys, Range range) {
  const std::uint64_t first = keys[range.first];
  const std::uint64_t last = keys[range.first + range.count - 1];
  if (first == last) return range.count / 2;
  std::uint32_t below = 0;
  std::uint32_t above = range.count - 1;
  while (above - below > 1) {
    const std::uint32_t middle = below + (above - below) / 2;
    const std::uint64_t key = keys[range.first + middle];
    ((key ^ last) < (key ^ first) ? above : below) = middle;
  }
  return above;
}

// One of a cell's eight places for a child, perhaps empty. Three halvings give an octree's children, but
// halving stops at a group or a leaf, which would otherwise come out nearly empty.
template <class Keys>
MOTES_HD Range child_range(const Keys& keys, Range parent, std::uint32_t place) {
  const std::uint32_t enough = parent.count > group_size ? group_size : leaf_size;
  Range part = parent;
  for (std::uint32_t bit = 4; bit > 0; bit /= 2) {
    if (part.count <= enough) return place % (2 * bit) == 0 ? part : Range{0, 0};
    const std::uint32_t lower = lower_half(keys, part);
    part = (place & bit) != 0 ? Range{part.first + lower, part.count - lower} : Range{part.first, lower};
  }
  return part;
}

MOTES_HD bool starts_group(Range parent, Range child) {
  return parent.count > group_size && child.count <= group_size;
}

}  // namespace motes::tree
