#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/body.hpp"

// Bodies as text, one a row, under a header. docs/files.md describes what is accepted.
namespace motes {

struct BodyTable {
  std::vector<Body> bodies;
  std::vector<std::int64_t> ids;   // empty unless every row has a whole-numbered id
  std::vector<std::string> notes;  // what was assumed or passed over
};

// Throws InputError, naming the line.
BodyTable parse_table(std::string text);

inline constexpr std::string_view table_header = "id,x,y,z,vx,vy,vz,mass\n";

// Rows `first` onwards, with digits enough to read back exactly. With no `ids`, rows are numbered from 0.
std::string format_rows(std::int64_t first, std::span<const Body> bodies, std::span<const std::int64_t> ids);

}  // namespace motes
