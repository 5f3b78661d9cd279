#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace motes {

inline constexpr std::string_view snapshot_signature = "MOTESNAP";

enum class FileFormat : std::uint8_t { table, tipsy, gadget, ply, scene, snapshot };

inline std::string_view name_of(FileFormat format) {
  constexpr std::array names{"table", "tipsy", "gadget", "ply", "scene", "snapshot"};
  return names.at(static_cast<std::size_t>(format));
}

inline constexpr std::size_t bytes_to_recognise = 1 << 16;

// From a file's first bytes, whatever its name. Throws InputError, naming the format, for one that is not read.
FileFormat recognise(std::string_view start);

// Such as a sweep's. A damaged one is known by its name.
bool is_json_file(const std::filesystem::path& path);

}  // namespace motes
