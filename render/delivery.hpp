#pragma once

#include <functional>
#include <vector>

#include "render/record_buffers.hpp"
#include "sim/core/platform.hpp"
#include "sim/core/record_sink.hpp"

namespace motes {

// Runs a function on OpenGL's thread, and waits for it.
using OnGlThread = std::function<void(const std::function<void()>&)>;

// Carries a step's records to OpenGL by the route that its path asks for, and times each leg:
//   cpu                    host memory -> upload
//   interop                map -> the kernel writes OpenGL's memory -> unmap
//   pinned and the others  GPU memory -> download -> host memory -> upload
class Delivery final : public RecordSink {
 public:
  // `on_device` says that OpenGL's memory is the CUDA device's; otherwise it is taken to be the host's.
  // With no `buffers`, for a machine without OpenGL, records go only as far as host memory.
  Delivery(RecordBuffers* buffers, bool on_device, OnGlThread on_gl_thread)
      : buffers_(buffers), on_device_(on_device), on_gl_thread_(std::move(on_gl_thread)) {}

  // Gives back what `setup` will not need, so that the state can have it.
  void trim(const Setup& setup);

  // Before the first step of each set-up. See RecordBuffers::fit.
  void reserve(const Setup& setup, std::int64_t spare_up_to);

  RecordRanges open(const StepContext& context) override;
  void close(const StepContext& context) override;

  [[nodiscard]] MemoryUse bytes_per_particle(const Path& path) const;
  [[nodiscard]] MemoryUse memory() const;

 private:
  [[nodiscard]] MemoryUse in_opengl(double bytes) const;

  RecordBuffers* buffers_;
  bool on_device_;
  OnGlThread on_gl_thread_;
  int upload_threads_ = std::min(platform::usable_cores(), 8);
  std::int64_t capacity_ = 0;
  Buffer on_host_;
  Buffer on_gpu_;
  std::vector<RecordRange> ranges_;
};

}  // namespace motes
