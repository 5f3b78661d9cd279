#pragma once

#include "sim/core/model.hpp"
#include "sim/core/splat.hpp"

namespace motes {

// The destination of a step's vertices. It is opened after the step's earlier stages, which may take long.
class VertexSink {
 public:
  VertexSink() = default;
  VertexSink(const VertexSink&) = delete;
  VertexSink& operator=(const VertexSink&) = delete;
  virtual ~VertexSink() = default;

  // The ranges are in the stepping processor's memory, with room for the state's padding on the CPU.
  virtual VertexRanges open(const StepContext& context) = 0;

  // Does now whatever `open` would have to wait for the GPU to do, so that a few short steps run without a
  // pause.
  virtual void open_early(const StepContext& /*context*/) {}

  // Tried before `open`. If it gives a target, the particles are splatted into that as they will be at `time`.
  virtual std::optional<SplatTarget> open_image(const StepContext& /*context*/, double /*time*/) {
    return std::nullopt;
  }

  // Returns when the vertex transfer is complete.
  virtual void close(const StepContext& context) = 0;
};

}  // namespace motes
