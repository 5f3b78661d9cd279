#pragma once

#include "app/runner/capabilities.hpp"

namespace motes {

// Tries out the current OpenGL context, which `opengl` describes, and its interop with CUDA's `device`.
Capabilities probe_capabilities(const Machine& machine, const gl::Info& opengl, int device,
                                const Disabled& disabled);

}  // namespace motes
