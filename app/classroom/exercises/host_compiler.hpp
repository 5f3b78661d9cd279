#pragma once

#include <string>

namespace motes::exercises {

// The path of MOTES_CXX if that is set; else of the compiler that built Motes, if it is still there; else of
// g++, c++ or clang++ on the PATH. Throws std::runtime_error, saying what to install.
std::string find_host_compiler();

}  // namespace motes::exercises
