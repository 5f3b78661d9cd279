#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "sim/base/platform.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <process.h>
#else
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

namespace motes::platform {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t k = 0; k < words.size(); ++k) pointers[k] = words[k].data();
  return pointers;
}

}  // namespace

#ifdef _WIN32
Child::Child(std::vector<std::string> words) {
  const std::string program = words.front();
  // The runtime joins them with blanks. No file's name holds a quote here.
  for (std::string& word : words) word = '"' + word + '"';
  std::array<int, 2> ends{};
  if (_pipe(ends.data(), 1 << 20, _O_BINARY | _O_NOINHERIT) != 0)
    throw std::system_error(errno, std::generic_category());
  const int own_input = _dup(0);
  _dup2(ends[0], 0);
  process_ = _spawnvp(_P_NOWAIT, program.c_str(), pointers_to(words).data());
  const int error = errno;
  _dup2(own_input, 0);
  _close(own_input);
  _close(ends[0]);
  input_ = ends[1];
  if (process_ != -1) return;
  _close(input_);
  throw std::system_error(error, std::generic_category());
}

bool Child::write(std::span<const std::uint8_t> bytes) const {
  return _write(input_, bytes.data(), static_cast<unsigned>(bytes.size())) == std::ssize(bytes);
}

int Child::finish() {
  if (input_ < 0) return -1;
  _close(std::exchange(input_, -1));
  int status = -1;
  return _cwait(&status, process_, 0) == -1 ? -1 : status;
}
#else
Child::Child(std::vector<std::string> words) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category());
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  posix_spawn_file_actions_t actions;
  int error = posix_spawn_file_actions_init(&actions);
  pid_t process = 0;
  if (error == 0) {
    error = posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    if (error == 0)
      error =
          posix_spawnp(&process, words.front().c_str(), &actions, nullptr, pointers_to(words).data(), environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  close(ends[0]);
  if (error != 0) {
    close(ends[1]);
    throw std::system_error(error, std::generic_category());
  }
  process_ = process;
  input_ = ends[1];
}

bool Child::write(std::span<const std::uint8_t> bytes) const {
  // A child that has died must give an error here, and not a signal that ends this process.
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  while (!bytes.empty()) {
    const ssize_t written = ::write(input_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) break;
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
  static_cast<void>(std::signal(SIGPIPE, before));
  return bytes.empty();
}

int Child::finish() {
  if (input_ < 0) return -1;
  close(std::exchange(input_, -1));
  int status = 0;
  while (waitpid(static_cast<pid_t>(process_), &status, 0) < 0) {
    if (errno != EINTR) return -1;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
#endif

}  // namespace motes::platform
