#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/body.hpp"

namespace motes {

// What a file of particles holds, in its own units and order. docs/files.md describes the formats.
struct BodyTable {
  std::vector<Body> bodies;
  std::vector<std::int64_t> ids = {};                 // empty if they are the rows' numbers, from 0
  std::vector<std::uint32_t> colours = {};            // 0xRRGGBB in sRGB, if it has any
  std::string layout = {};                            // in a few words
  std::vector<std::string> notes = {};                // what was assumed or passed over
  std::optional<double> gravitational_constant = {};  // if the format implies one

  // Throws InputError if they cannot fit in memory. The pages are not touched.
  void reserve(double count);

  // For the bodies in order, each once.
  void add_id(std::size_t index, std::int64_t id);
};

inline bool is_sound(const Body& body) {
  const auto zero = [](const Vec3d& v) { return v.x * 0 + v.y * 0 + v.z * 0; };
  return zero(body.position) + zero(body.velocity) + body.mass * 0 == 0 && body.mass >= 0;
}

// Throws InputError for a body that is not sound, naming it and its offset in the file.
[[noreturn]] void refuse_body(const Body& body, std::size_t index, std::uint64_t offset);

}  // namespace motes
