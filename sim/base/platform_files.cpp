#include "sim/base/platform_files.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "sim/base/text.hpp"

namespace motes::platform {

namespace fs = std::filesystem;

std::string line_after(const fs::path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return "";
}

std::optional<double> number_in(const fs::path& file, std::string_view key, int word_index) {
  std::istringstream words(line_after(file, key));
  std::string word;
  for (int i = 0; i <= word_index; ++i) words >> word;
  return parse_number(word);
}

std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream stream(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:/PATH, and version 2's names no controller.
  for (std::string line; std::getline(stream, line);) {
    const std::size_t names = line.find(':') + 1;
    const std::size_t path = line.find(":/", names);
    if (path == std::string::npos) continue;
    const std::string controllers = line.substr(names, path - names);
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
      continue;
    fs::path folder = root / "sys/fs/cgroup" / controllers;
    if (std::error_code absent; !fs::exists(folder, absent)) folder = root / "sys/fs/cgroup" / controller;
    folders.push_back(folder);
    for (const fs::path& part : fs::path(line.substr(path + 2))) folders.push_back(folder /= part);
  }
  return folders;
}

std::optional<double> cgroup_cores(const fs::path& root) {
  std::optional<double> cores;
  const auto limit = [&](std::optional<double> quota, std::optional<double> period) {
    if (quota && period && *quota > 0 && *period > 0)
      cores = std::min(cores.value_or(*quota / *period), *quota / *period);
  };
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    limit(number_in(folder / "cpu.max"), number_in(folder / "cpu.max", "", 1));
    limit(number_in(folder / "cpu.cfs_quota_us"), number_in(folder / "cpu.cfs_period_us"));
  }
  return cores;
}

// Inactive page cache counts as free, because the kernel reclaims it.
std::optional<double> cgroup_free_memory(const fs::path& root) {
  std::optional<double> free;
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    const auto limit = [&](const char* limit_file, const char* usage_file, const char* cache_key) {
      const std::optional<double> bytes = number_in(folder / limit_file);
      if (!bytes || !(*bytes >= 0 && *bytes < 1e18)) return;
      const double used =
          number_in(folder / usage_file).value_or(0) - number_in(folder / "memory.stat", cache_key).value_or(0);
      free = std::min(free.value_or(*bytes), std::clamp(*bytes - used, 0.0, *bytes));
    };
    limit("memory.max", "memory.current", "inactive_file ");
    limit("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file ");
  }
  return free;
}

bool has_prime_offload(const fs::path& root) {
  const std::string kernel = lower_case(line_after(root / "proc/sys/kernel/osrelease"));
  return !kernel.empty() && kernel.find("microsoft") == std::string::npos;
}

std::string nvidia_driver_version(const fs::path& root) {
  return std::string(trim(line_after(root / "sys/module/nvidia/version")));
}

}  // namespace motes::platform
