#pragma once

#include "app/runner/simulation_runner.hpp"
#include "app/viewport/vertex_transfer.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {

// Its vertices go only as far as host memory, so it needs no OpenGL.
inline std::unique_ptr<VertexOutput> make_memory_output(OnGlThread on_gl_thread) {
  return std::make_unique<VertexTransfer>(nullptr, false, std::move(on_gl_thread));
}

inline SimulationConfig without_interop(SimulationConfig config) {
  config.execution.transfer = Transfer::pageable;
  return config;
}

// Calls `frame` until the condition is met. Throws if that takes a long time.
inline void repeat_until(const std::function<void()>& frame, const std::function<bool()>& condition) {
  for (const double give_up_ms = now_ms() + 40'000; !condition(); frame()) {
    if (now_ms() > give_up_ms) throw std::runtime_error("the condition was never met");
  }
}

}  // namespace motes::test
