#pragma once

#include <cstdint>
#include <filesystem>

// Some versions of ffmpeg exit with status 0 after a failed write, so its output is checked for truncation.
namespace motes {

// Whether the top-level boxes end exactly at the end of the file, and include the index and the data.
bool is_complete_mp4(const std::filesystem::path& path);

// Whether the blocks lead to the trailer, and hold this many frames.
bool is_complete_gif(const std::filesystem::path& path, std::int64_t frames);

}  // namespace motes
