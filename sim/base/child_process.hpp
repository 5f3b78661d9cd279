#pragma once

#include <reproc++/drain.hpp>
#include <reproc++/reproc.hpp>
#include <span>
#include <string>
#include <system_error>
#include <tuple>
#include <vector>

#include "sim/base/platform.hpp"

// Only the application and the tests start processes. This is header-only so that motes::sim does not link
// reproc.
namespace motes {

// Another program, found on the PATH and started without a shell. Destruction closes its stdin and waits for
// it.
class ChildProcess {
 public:
  // Its stdin is a pipe from `write`, and its stderr is this process's. So is its stdout, unless that is piped
  // to `read_output`. Throws std::system_error.
  explicit ChildProcess(const std::vector<std::string>& command, bool pipe_output = false) {
    reproc::options options;
    options.redirect.out.type = pipe_output ? reproc::redirect::pipe : reproc::redirect::parent;
    start(process_, command, options);
  }
  ~ChildProcess() { finish(); }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // reproc::process::start, but throwing std::system_error.
  static void start(reproc::process& process, const std::vector<std::string>& command,
                    const reproc::options& options) {
    // reproc closes every possible descriptor in the child, and fails if there are over 2^20, as in some
    // containers.
    platform::limit_open_files(1 << 16);
    if (const std::error_code error = process.start(command, options)) throw std::system_error(error);
  }

  // False if the child has stopped reading.
  [[nodiscard]] bool write(std::span<const std::uint8_t> bytes) {
    const platform::IgnoreBrokenPipe ignore_sigpipe;
    while (!bytes.empty()) {
      const auto [written, error] = process_.write(bytes.data(), bytes.size());
      if (error && error != std::errc::interrupted) return false;
      if (!error) bytes = bytes.subspan(written);
    }
    return true;
  }

  // Closes its stdin, and reads its stdout to the end.
  std::string read_output() {
    close_input();
    std::string output;
    while (reproc::drain(process_, reproc::sink::string(output), reproc::sink::null) ==
           std::errc::interrupted) {
    }
    return output;
  }

  // Closes its stdin and waits. Returns the exit status, 128 plus the signal that ended it, or -1.
  int finish() {
    close_input();
    for (;;) {
      const auto [status, error] = process_.wait(reproc::infinite);
      if (error != std::errc::interrupted) return error ? -1 : status;
    }
  }

 private:
  // It can fail only for a process that was never started.
  void close_input() { std::ignore = process_.close(reproc::stream::in); }

  reproc::process process_;
};

}  // namespace motes
