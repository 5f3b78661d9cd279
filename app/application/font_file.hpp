#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace motes {

// Reads a regular file. Throws InputError, at once if it is larger than `max_bytes`.
std::string read_small_file(const std::filesystem::path& path, std::uintmax_t max_bytes);

// Reads a TrueType or OpenType font, or a collection of them. Throws InputError if it is something else or is
// cut short, which the rasteriser would not notice.
std::string read_font(const std::filesystem::path& path);

}  // namespace motes
