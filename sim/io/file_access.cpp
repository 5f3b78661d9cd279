#include "sim/io/file_access.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes {

FileAccess::FileAccess(const std::vector<std::filesystem::path>& folders) {
  for (const std::filesystem::path& folder : folders) {
    if (std::error_code absent; !std::filesystem::is_directory(folder, absent))
      throw InputError(quote(folder.string()) + " is not a folder");
    folders_.push_back(std::filesystem::canonical(folder));
  }
}

bool FileAccess::contains(const std::filesystem::path& normal) const {
  return std::ranges::any_of(folders_, [&](const std::filesystem::path& folder) {
    return std::ranges::mismatch(folder, normal).in1 == folder.end();
  });
}

bool FileAccess::allows(const std::filesystem::path& path) const {
  if (!confined()) return true;
  // The system would read only as far as a null character.
  if (path.string().find('\0') != std::string::npos) return false;
  std::error_code error;
  const std::filesystem::path normal = std::filesystem::absolute(path, error).lexically_normal();
  if (error || !contains(normal)) return false;
  const std::filesystem::path real = std::filesystem::weakly_canonical(normal, error);
  // A link that is still unresolved has no target yet, and saving through it could create one anywhere.
  return !error && contains(real) && !std::filesystem::is_symlink(real, error);
}

std::filesystem::path FileAccess::checked(const std::filesystem::path& path) const {
  if (!allows(path))
    throw InputError("it is outside the folder that this server shares; drop the file on the page instead");
  // After a link, the system would take ".." from the link's target.
  return confined() ? std::filesystem::absolute(path).lexically_normal() : path;
}

}  // namespace motes
