#pragma once

#include <filesystem>
#include <vector>

namespace motes {

// The files that a user may open and save. By default these are all files. A remote user is confined to some
// folders.
class FileAccess {
 public:
  FileAccess() = default;

  // New files go into the first folder. Throws InputError if one is not a folder.
  explicit FileAccess(const std::vector<std::filesystem::path>& folders);

  [[nodiscard]] bool confined() const { return !folders_.empty(); }

  // Empty for the current folder.
  [[nodiscard]] std::filesystem::path output_folder() const { return confined() ? folders_.front() : ""; }

  // False if the path, or a link in it, leads out of the folders.
  [[nodiscard]] bool allows(const std::filesystem::path& path) const;

  // The path to open in its place. Throws InputError, with one message whether or not the file exists.
  [[nodiscard]] std::filesystem::path checked(const std::filesystem::path& path) const;

 private:
  [[nodiscard]] bool contains(const std::filesystem::path& normal) const;

  std::vector<std::filesystem::path> folders_;  // canonical
};

}  // namespace motes
