#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// Running programs that may misbehave. This guards against accidents: it is not a security sandbox.
namespace motes::platform {

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled") {}
};

// The absolute path of an executable, given its path or its name on the PATH.
std::optional<std::string> find_program(const std::string& name);

struct RunOptions {
  double seconds = 60;              // of wall time
  std::uint64_t address_space = 0;  // in bytes, or 0 for no limit, which sanitizers need
  bool fixed_addresses = false;     // turns off ASLR if permitted, since sanitizers cannot take much of it
  std::vector<std::string> variables = {};  // NAME=VALUE to set, or NAME to unset
  const std::atomic<bool>* cancel = nullptr;
};

struct RunOutcome {
  int status = 0;  // the exit status, or 128 plus the signal that ended it
  bool timed_out = false;
  std::string out;  // of a flood, only the start and the end are kept
  std::string err;
};

// A private temporary folder, and the programs that run in it. They are ended, with any children of theirs, and
// the folder is removed, when the object is destroyed or this process ends, even by SIGKILL.
class Workspace {
 public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // Runs a program in the folder, with no input, and waits for it. The first word is a path. Several threads
  // may call this at once. Throws Cancelled, or std::system_error.
  [[nodiscard]] RunOutcome run(const std::vector<std::string>& command, const RunOptions& options) const;

 private:
  std::filesystem::path folder_;
  [[maybe_unused]] int watchdog_ = -1;  // leads the programs' process group
  [[maybe_unused]] int lifeline_ = -1;  // the watchdog cleans up when this closes
};

}  // namespace motes::platform
