#pragma once

#include <cstdint>
#include <filesystem>

namespace motes {

// Changes when a file is saved.
struct FileStamp {
  std::filesystem::file_time_type time = {};
  std::uintmax_t size = 0;

  static FileStamp of(const std::filesystem::path& path) {
    std::error_code absent;
    return {std::filesystem::last_write_time(path, absent), std::filesystem::file_size(path, absent)};
  }

  // Editors remove or empty a file as they save it.
  [[nodiscard]] bool has_contents() const { return size != 0 && size != static_cast<std::uintmax_t>(-1); }

  bool operator==(const FileStamp&) const = default;
};

}  // namespace motes
