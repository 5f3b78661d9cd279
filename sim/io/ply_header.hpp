#pragma once

#include <optional>
#include <vector>

#include "sim/io/input.hpp"

namespace motes::ply {

struct Type {
  enum class Kind : std::uint8_t { integer, natural, real };

  Kind kind;
  std::size_t size;

  [[nodiscard]] double decode(const char* bytes, std::endian order) const {
    if (kind == Kind::real) return decode_real(bytes, size, order);
    return kind == Kind::integer
               ? decode_whole<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(bytes, order)
               : decode_whole<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(bytes, order);
  }

 private:
  template <class... Wholes>
  [[nodiscard]] double decode_whole(const char* bytes, std::endian order) const {
    return ((sizeof(Wholes) == size ? static_cast<double>(motes::decode<Wholes>(bytes, order)) : 0) + ...);
  }
};

struct Property {
  std::string name;
  Type type;
  std::optional<Type> length;  // of a list
};

struct Element {
  std::string name;
  std::uint64_t count = 0;
  std::vector<Property> properties;
  std::size_t bytes = 0;  // of each in binary, unless it has lists
};

struct Header {
  std::optional<std::endian> order;  // nothing for text
  std::vector<Element> elements;
  std::size_t lines = 0;
};

// Leaves the input at the data, having checked that there is enough of it. Throws InputError.
Header read_header(Input& input);

}  // namespace motes::ply
