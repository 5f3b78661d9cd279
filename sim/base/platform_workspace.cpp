#include "sim/base/platform_workspace.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <system_error>
#include <utility>

#include "sim/base/platform.hpp"
#include "sim/base/platform_server.hpp"

#ifndef _WIN32
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/personality.h>
#elif !defined(_WIN32)
extern "C" char** environ;
#endif

namespace motes::platform {

#ifdef _WIN32
std::optional<std::string> find_program(const std::string& /*name*/) {
  return std::nullopt;
}
Workspace::Workspace() {
  throw std::runtime_error("checking a kernel needs ThreadSanitizer, which Windows lacks; run Motes under WSL");
}
Workspace::~Workspace() = default;
RunOutcome Workspace::run(const std::vector<std::string>& /*command*/, const RunOptions& /*options*/) const {
  throw std::logic_error("there is no workspace on Windows");
}
#else
namespace {

[[noreturn]] void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

struct Pipe {
  std::array<int, 2> ends{-1, -1};  // for reading and for writing

  Pipe() {
#ifdef __linux__
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
#else
    if (pipe(ends.data()) != 0) throw_errno("cannot make a pipe");
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
#endif
  }
  ~Pipe() {
    for (const int end : ends) {
      if (end >= 0) close(end);
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
};

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  std::vector<std::string> variables;
  for (char* const* variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + '=';
    std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(prefix); });
    if (change.starts_with(prefix)) variables.push_back(change);
  }
  return variables;
}

// A stream of -1 is /dev/null, and a group of 0 is a new one. reproc cannot set the group, limits or ASLR.
int spawn(std::vector<std::string> command, const std::filesystem::path& folder, int group,
          const std::array<int, 3>& streams, const RunOptions& options) {
  std::vector<std::string> variables = environment_with(options.variables);
  variables.insert(variables.begin(), "TMPDIR=" + folder.string());
  const std::vector<char*> argv = pointers_to(command);
  const std::vector<char*> envp = pointers_to(variables);
  const int child = fork();
  if (child < 0) throw_errno("cannot start " + command[0]);
  if (child > 0) {
    setpgid(child, group);  // in both processes, so that it is done whichever runs first
    return child;
  }
  // Only async-signal-safe calls from here on.
  bool ready = setpgid(0, group) == 0 && chdir(folder.c_str()) == 0;
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int i = 0; i < 3; ++i) ready = ready && dup2(streams[i] < 0 ? null : streams[i], i) == i;
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    limit.rlim_cur =
        options.address_space == 0 ? limit.rlim_max : std::min<rlim_t>(limit.rlim_max, options.address_space);
    setrlimit(RLIMIT_AS, &limit);
  }
#ifdef __linux__
  if (options.fixed_addresses) personality(ADDR_NO_RANDOMIZE);
#endif
  if (ready) execve(argv[0], argv.data(), envp.data());
  _exit(127);
}

void reap(int child) {
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

// Reads what is ready, and returns whether there was anything.
bool read_ready(std::array<pollfd, 2>& pipes, const std::array<std::string*, 2>& texts, int wait_ms) {
  constexpr std::size_t kept = 1U << 16U;
  const bool all_closed = pipes[0].fd < 0 && pipes[1].fd < 0;
  if (poll(pipes.data(), pipes.size(), all_closed ? std::min(wait_ms, 1) : wait_ms) <= 0) return false;
  for (std::size_t i = 0; i < pipes.size(); ++i) {
    if (pipes[i].revents == 0) continue;
    std::array<char, kept> buffer;
    const ssize_t size = read(pipes[i].fd, buffer.data(), buffer.size());
    if (size > 0) texts[i]->append(buffer.data(), size);
    if (size == 0 || (size < 0 && errno != EINTR)) pipes[i].fd = -1;
    if (texts[i]->size() > 4 * kept) texts[i]->erase(kept, texts[i]->size() - 2 * kept);
  }
  return true;
}

}  // namespace

std::optional<std::string> find_program(const std::string& name) {
  std::istringstream folders(name.find('/') == std::string::npos ? environment("PATH").value_or("") : ".");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code error;
    const auto path = std::filesystem::absolute(std::filesystem::path(folder) / name, error);
    if (std::filesystem::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0) return path.string();
  }
  return std::nullopt;
}

Workspace::Workspace() {
  Pipe lifeline;
  folder_ = make_private_folder();
  const std::string name = folder_.string();
  // A second rm takes whatever a dying program wrote during the first.
  const char* const script =
      R"(trap '' HUP INT TERM; read -r _; kill -TERM 0; rm -rf "$0" || rm -rf "$0"; kill -KILL 0)";
  try {
    watchdog_ = spawn({"/bin/sh", "-c", script, name}, folder_, 0, {lifeline.ends[0], -1, -1},
                      {.variables = {"PATH=/usr/bin:/bin:" + environment("PATH").value_or("/sbin")}});
  } catch (...) {
    rmdir(name.c_str());
    throw;
  }
  lifeline_ = std::exchange(lifeline.ends[1], -1);
}

Workspace::~Workspace() {
  kill(-watchdog_, SIGKILL);
  reap(watchdog_);
  close(lifeline_);
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

RunOutcome Workspace::run(const std::vector<std::string>& command, const RunOptions& options) const {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::duration<double>(options.seconds);
  Pipe out;
  Pipe err;
  const int child = spawn(command, folder_, watchdog_, {-1, out.ends[1], err.ends[1]}, options);
  close(std::exchange(out.ends[1], -1));
  close(std::exchange(err.ends[1], -1));

  RunOutcome outcome;
  std::array pipes{pollfd{out.ends[0], POLLIN, 0}, pollfd{err.ends[0], POLLIN, 0}};
  const std::array texts{&outcome.out, &outcome.err};
  int status = 0;
  for (int ended = 0; ended != child; ended = waitpid(child, &status, WNOHANG)) {
    if (ended < 0 && errno != EINTR) throw_errno("cannot wait for " + command[0]);
    const bool cancelled = options.cancel != nullptr && *options.cancel;
    if (cancelled || Clock::now() > deadline) {
      kill(child, SIGKILL);
      reap(child);
      if (cancelled) throw Cancelled();
      outcome.timed_out = true;
      outcome.status = 128 + SIGKILL;
      return outcome;
    }
    read_ready(pipes, texts, 20);
  }
  // Bounded, since a child of the program may go on writing.
  for (int i = 0; i < 64 && read_ready(pipes, texts, 0); ++i) {
  }
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return outcome;
}
#endif

}  // namespace motes::platform
