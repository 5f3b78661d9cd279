#pragma once

#include <stdexcept>

namespace motes {

// The adaptive integrator cannot follow an encounter. The state is still that of the start of the step, and the
// message gives the body, the time and the remedy.
struct Collision : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace motes
