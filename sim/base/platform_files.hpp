#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What Linux reports in /proc and /sys. `root` holds those two folders, so that tests can imitate any machine.
// Other systems have neither, and get empty results.
namespace motes::platform {

// The rest of the first line that starts with `key`, and a word of that as a number.
std::string line_after(const std::filesystem::path& file, std::string_view key = "");
std::optional<double> number_in(const std::filesystem::path& file, std::string_view key = "",
                                int word_index = 0);

// The folders of this process's control group and of its ancestors, in version 2 and in version 1, which has a
// hierarchy per controller.
std::vector<std::filesystem::path> cgroup_folders(const std::filesystem::path& root,
                                                  const std::string& controller);

// The tightest limits of those groups.
std::optional<double> cgroup_cores(const std::filesystem::path& root = "/");
std::optional<double> cgroup_free_memory(const std::filesystem::path& root = "/");

// Whether this is Linux itself. Under WSL2, OpenGL goes through Direct3D, whatever PRIME's variables say.
bool has_prime_offload(const std::filesystem::path& root = "/");
std::string nvidia_driver_version(const std::filesystem::path& root = "/");

}  // namespace motes::platform
