#pragma once

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/io/file.hpp"
#include "sim/io/input.hpp"
#include "sim/scenes/open.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {

// Whatever format the bytes are in.
inline OpenedFile open_bytes(std::string bytes, const std::string& columns = "") {
  Input input = Input::of_bytes(std::move(bytes));
  return open_input(input, "bytes", {.columns = columns});
}

inline std::string refusal_of(const std::string& bytes, const std::string& columns = "") {
  return error_of<InputError>([&] { open_bytes(bytes, columns); });
}

// "x y z vx vy vz mass;" for each, with every digit.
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

// Numbers in one byte order.
class Bytes {
 public:
  explicit Bytes(std::endian order) : order_(order) {}

  template <class T>
  Bytes& add(std::initializer_list<double> values) {
    for (const double value : values) encode(text, static_cast<T>(value), order_);
    return *this;
  }

  // Between two copies of its length, as Fortran writes.
  Bytes& add_record(const std::string& vertex) {
    add<std::uint32_t>({static_cast<double>(vertex.size())}).text += vertex;
    return add<std::uint32_t>({static_cast<double>(vertex.size())});
  }

  std::string text;

 private:
  std::endian order_;
};

}  // namespace motes::test
