#pragma once

#include <reproc++/reproc.hpp>
#include <string>
#include <vector>

#include "app/lab/json.hpp"
#include "sim/base/child_process.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {

using Words = std::vector<std::string>;

// A child process, started without a shell and terminated by the destructor. Leading NAME=VALUE words set
// environment variables.
class Process {
 public:
  explicit Process(const Words& command, const std::filesystem::path& folder = ".");
  ~Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // The exit status, or 128 plus the signal that ended it.
  int wait();
  [[nodiscard]] bool running();
  void signal(int number) const;

  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

 private:
  Scratch streams_;
  mutable reproc::process process_;  // its `pid` is not const
};

struct Finished {
  int status;
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const;
};

Finished run(const Words& command, const std::filesystem::path& folder = ".");

// The command that runs the program built beside the tests. It has no display unless `variables` set one.
Words motes_command(const Words& arguments, const Words& variables = {}, const char* name = "motes");

inline Finished motes(const Words& arguments, const Words& variables = {}) {
  return run(motes_command(arguments, variables));
}

Words operator+(Words first, const Words& second);

}  // namespace motes::test
