#pragma once

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/io/file.hpp"
#include "sim/io/input.hpp"
#include "sim/scenes/open.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {

// Opens the bytes as a file, in whichever format they are.
inline OpenedFile open_bytes(std::string bytes, const std::string& columns = "") {
  Input input = Input::of_bytes(std::move(bytes));
  return open_input(input, "bytes", {.columns = columns});
}

inline std::string refusal_of(const std::string& bytes, const std::string& columns = "") {
  return error_of<InputError>([&] { open_bytes(bytes, columns); });
}

// "x y z vx vy vz mass;" per body, at full precision.
inline std::string listed(std::span<const Body> bodies) {
  std::string text;
  for (const auto& [at, velocity, mass] : bodies)
    text += fmt::format("{} {} {} {} {} {} {};", at.x, at.y, at.z, velocity.x, velocity.y, velocity.z, mass);
  return text;
}

inline std::string listed(const OpenedFile& opened) {
  return listed(opened.scene->physics.bodies);
}

inline std::string notes_of(const OpenedFile& opened) {
  std::string all;
  for (const std::string& note : opened.notes) all += note + "\n";
  return all;
}

// The warnings of the kind "assumed", one per line.
inline std::string assumptions_of(const OpenedFile& opened) {
  std::string all;
  for (const auto& [kind, text] : opened.warnings) all += kind == "assumed" ? text + "\n" : "";
  return all;
}

inline OpenedFile open_skipping_invalid(std::string bytes) {
  Input input = Input::of_bytes(std::move(bytes));
  return open_input(input, "bytes", {.skip_invalid = true});
}

// Builds a binary file in a given byte order.
class Bytes {
 public:
  explicit Bytes(std::endian order) : order_(order) {}

  template <class T>
  Bytes& add(std::initializer_list<double> values) {
    for (const double value : values) encode(text, static_cast<T>(value), order_);
    return *this;
  }

  // A Fortran unformatted record: the data, with its length both before and after it.
  Bytes& add_record(const std::string& data) {
    add<std::uint32_t>({static_cast<double>(data.size())}).text += data;
    return add<std::uint32_t>({static_cast<double>(data.size())});
  }

  std::string text;

 private:
  std::endian order_;
};

}  // namespace motes::test
