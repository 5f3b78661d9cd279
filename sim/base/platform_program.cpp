#include "sim/base/platform_program.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace motes::platform {

std::filesystem::path program_path() {
#ifdef _WIN32
  char* path = nullptr;
  if (_get_pgmptr(&path) != 0) throw std::runtime_error("cannot find the program's own file");
  return path;
#elif defined(__APPLE__)
  std::array<char, 4096> path{};
  std::uint32_t size = path.size();
  if (_NSGetExecutablePath(path.data(), &size) != 0)
    throw std::runtime_error("cannot find the program's own file");
  return std::filesystem::canonical(path.data());
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

}  // namespace motes::platform
