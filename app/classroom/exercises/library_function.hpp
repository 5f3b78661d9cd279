#pragma once

#include "sim/base/platform.hpp"

namespace motes::exercises {

// Null if the library or the function is missing.
template <class Signature>
Signature* library_function(const platform::SharedLibrary& library, const char* name) {
  return reinterpret_cast<Signature*>(library.find(name));
}

}  // namespace motes::exercises
