#pragma once

#include <cstdint>

#include "sim/core/vertex_sink.hpp"

namespace motes {

// A VertexSink that owns memory. This is all that the runner knows of OpenGL, so it can be tested without any.
class VertexOutput : public VertexSink {
 public:
  // Frees what `config` will not need, so that the particle state can have that memory.
  virtual void trim(const SimulationConfig& config) = 0;

  // Call before the first step of each configuration. It may allocate for up to `spare_up_to` particles.
  virtual void reserve(const SimulationConfig& config, std::int64_t spare_up_to) = 0;

  [[nodiscard]] virtual MemoryUse bytes_per_particle(const ExecutionConfig& execution) const = 0;
  [[nodiscard]] virtual MemoryUse memory() const = 0;

  // What the picture's render targets will take, beyond what they hold already.
  [[nodiscard]] virtual MemoryUse unallocated_targets(const SimulationConfig& /*config*/) { return {}; }

  // The rest are called on OpenGL's thread, between jobs.
  // Whether the particles must be written again although they have not moved, as when a fused kernel's image is
  // for a view that has since changed.
  [[nodiscard]] virtual bool is_stale() const { return false; }
  // If the last frame were still being drawn on the processor that steps, the step would be charged for it.
  virtual void wait_for_drawing(const ExecutionConfig& execution) = 0;
  // Drops the vertex buffers after CUDA is lost, which may have left them mapped.
  virtual void discard() = 0;
};

}  // namespace motes
