#include "app/classroom/exercises/host_compiler.hpp"

#include <stdexcept>

#include "sim/base/platform.hpp"
#include "sim/base/platform_workspace.hpp"
#include "sim/base/text.hpp"

#ifndef MOTES_BUILD_COMPILER
#define MOTES_BUILD_COMPILER "g++"
#endif

namespace motes::exercises {

std::string find_host_compiler() {
  if (const auto chosen = platform::environment("MOTES_CXX")) {
    if (const auto path = platform::find_program(*chosen)) return *path;
    throw std::runtime_error("MOTES_CXX is " + quote(*chosen) + ", but there is no such program");
  }
  for (const char* const name : {MOTES_BUILD_COMPILER, "g++", "c++", "clang++"}) {
    if (const auto path = platform::find_program(name)) return *path;
  }
  throw std::runtime_error(
      "checking a kernel needs a C++ compiler, and none was found; install GCC 12 or later (on Debian or "
      "Ubuntu: "
      "sudo apt install g++), or set MOTES_CXX to its path");
}

}  // namespace motes::exercises
