#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace motes {

// A file compiled into the program by cmake/Embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

inline std::string_view bytes_of(std::span<const EmbeddedFile> files, std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.bytes;
  }
  throw std::logic_error(std::string(name) + " was not embedded");
}

}  // namespace motes
