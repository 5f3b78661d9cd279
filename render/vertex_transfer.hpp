#pragma once

#include <functional>
#include <vector>

#include "render/vertex_buffers.hpp"
#include "sim/base/platform.hpp"
#include "sim/core/vertex_sink.hpp"

namespace motes {

// Runs a function on OpenGL's thread, and waits for it.
using OnGlThread = std::function<void(const std::function<void()>&)>;

// Carries a step's records to OpenGL by the route that its path asks for, and times each leg:
//   cpu                    host memory -> upload
//   interop                map -> the kernel writes OpenGL's memory -> unmap
//   pinned and the others  GPU memory -> download -> host memory -> upload
class VertexTransfer final : public VertexSink {
 public:
  // `on_device` says that OpenGL's memory is the CUDA device's; otherwise it is taken to be the host's.
  // With no `buffers`, for a machine without OpenGL, records go only as far as host memory.
  VertexTransfer(VertexBuffers* buffers, bool on_device, OnGlThread on_gl_thread)
      : buffers_(buffers), on_device_(on_device), on_gl_thread_(std::move(on_gl_thread)) {}

  // Gives back what `config` will not need, so that the state can have it.
  void trim(const SimulationConfig& config);

  // Before the first step of each set-up. See VertexBuffers::fit.
  void reserve(const SimulationConfig& config, std::int64_t spare_up_to);

  VertexRanges open(const StepContext& context) override;
  void close(const StepContext& context) override;

  [[nodiscard]] MemoryUse bytes_per_particle(const ExecutionConfig& execution) const;
  [[nodiscard]] MemoryUse memory() const;

 private:
  [[nodiscard]] MemoryUse in_opengl(double bytes) const;

  VertexBuffers* buffers_;
  bool on_device_;
  OnGlThread on_gl_thread_;
  int upload_threads_ = std::min(platform::usable_cores(), 8);
  std::int64_t capacity_ = 0;
  Buffer on_host_;
  Buffer on_gpu_;
  std::vector<VertexRange> ranges_;
};

}  // namespace motes
