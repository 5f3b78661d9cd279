#pragma once

#include <cstdint>
#include <span>

#include "sim/core/vec3.hpp"

namespace motes {

// All that the renderer learns about a particle.
struct alignas(16) DrawRecord {
  float x, y, z;
  float tone;  // the whole part is the brightness, 0 to 255; the fraction is the place in the palette
};

// A negative tone is a colour of the particle's own, as 0xRRGGBB. A float holds all 24 bits.
MOTES_HD float own_tone(std::uint32_t colour) {
  return -1 - static_cast<float>(colour & 0xFFFFFFU);
}

// Both arguments run from 0 to 1.
template <class N>
MOTES_HD N make_tone(N brightness, N shade) {
  return truncate(brightness * N(255) + N(0.5)) + lesser(shade, N(1)) * N(0.998046875);
}

template <class T>
MOTES_HD DrawRecord make_record(const Vec3<T>& position, T tone) {
  return {float(position.x), float(position.y), float(position.z), float(tone)};
}

// A shade that is one half where `value` equals `typical`, and never saturates.
template <class N>
MOTES_HD N shade_of(N value, N typical) {
  return value / (value + typical);
}

// Where the records of particles [first, first + count) go. With no `records`, they are not wanted.
struct RecordRange {
  std::int64_t first = 0;
  std::int64_t count = 0;
  DrawRecord* records = nullptr;

  [[nodiscard]] RecordRange part(std::int64_t offset, std::int64_t size) const {
    return {first + offset, size, records == nullptr ? nullptr : records + offset};
  }
};

using RecordRanges = std::span<const RecordRange>;

}  // namespace motes
