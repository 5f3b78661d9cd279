#include "sim/base/platform_server.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>

#include "sim/base/platform.hpp"

#ifndef _WIN32
#include <sys/socket.h>
#include <unistd.h>
#endif

namespace motes::platform {

#ifdef _WIN32

std::string host_name() {
  return environment("COMPUTERNAME").value_or("localhost");
}

// The temporary folder is the user's own.
std::filesystem::path make_private_folder() {
  const auto folder =
      std::filesystem::temp_directory_path() / ("motes-" + std::to_string(std::random_device()()));
  if (!std::filesystem::create_directory(folder))
    throw std::system_error(EEXIST, std::generic_category(), "cannot make " + folder.string());
  return folder;
}

// That is the default here, and SO_REUSEADDR would let another program take the port.
void prepare_listening_socket(std::uintptr_t /*socket*/) {}

#else

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

std::filesystem::path make_private_folder() {
  const std::filesystem::path parent = std::filesystem::absolute(environment("TMPDIR").value_or("/tmp"));
  std::string name = (parent / "motes-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a temporary folder in " + parent.string());
  return name;
}

// If this fails, a restart only has to wait for the old connections to expire.
void prepare_listening_socket(std::uintptr_t socket) {
  const int on = 1;
  static_cast<void>(setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on));
}

#endif

}  // namespace motes::platform
