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

// Uses a file's first bytes, not its name. For a format that Motes does not read, throws an InputError that
// names it.
FileFormat recognise(std::string_view start);

// Such as a sweep's results. A damaged file is still recognised by its extension.
bool is_json_file(const std::filesystem::path& path);

}  // namespace motes
