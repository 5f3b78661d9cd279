#include "app/viewport/vertex_transfer.hpp"

#include <cstring>

namespace motes {
namespace {

constexpr double vertex_bytes = sizeof(ParticleVertex);

bool copies_through_host(const ExecutionConfig& execution) {
  return !execution.uses(Transfer::interop);
}
bool copies_from_gpu(const ExecutionConfig& execution) {
  return execution.on_gpu() && copies_through_host(execution);
}
MemorySpace host_space(const ExecutionConfig& execution) {
  return execution.uses(Transfer::pinned) ? MemorySpace::pinned : MemorySpace::pageable;
}

std::size_t bytes_for(std::int64_t vertices) {
  return static_cast<std::size_t>(vertices) * sizeof(ParticleVertex);
}

}  // namespace

void VertexTransfer::trim(const SimulationConfig& config) {
  const auto wasteful = [&](const Buffer& buffer) {
    return buffer.bytes() / 8 > bytes_for(config.count + array_padding);
  };
  if (!copies_through_host(config.execution) || on_host_.space() != host_space(config.execution) ||
      wasteful(on_host_))
    on_host_ = {};
  if (!copies_from_gpu(config.execution) || wasteful(on_gpu_)) on_gpu_ = {};
}

void VertexTransfer::reserve(const SimulationConfig& config, std::int64_t spare_up_to) {
  const ExecutionConfig& execution = config.execution;
  capacity_ = round_up(config.count, array_padding);
  on_gl_thread_([&] {
    if (buffers_ == nullptr) return;
    if (!execution.uses(Transfer::interop)) buffers_->register_with(std::nullopt);
    buffers_->fit(config.count, spare_up_to);
    capacity_ = buffers_->capacity();
    if (execution.uses(Transfer::interop)) buffers_->register_with(execution.device);
  });
  if (copies_from_gpu(execution)) on_gpu_.fit(MemorySpace::device, bytes_for(capacity_));
  if (copies_through_host(execution) && on_host_.fit(host_space(execution), bytes_for(capacity_))) {
    // Otherwise the first step would be charged for the page faults.
    std::memset(on_host_.data(), 0, on_host_.bytes());
  }
}

VertexRanges VertexTransfer::open(const StepContext& context) {
  const ExecutionConfig& execution = context.config.execution;
  const std::int64_t count = context.state.count;
  if (execution.uses(Transfer::interop)) {
    context.gpu->finish(context.timeline);
    on_gl_thread_([&] {
      glFinish();  // the map would wait for the last frame anyway, and be charged for it
      context.timeline.time({Stage::interop, "map"}, Track::window, [&] { ranges_ = buffers_->map(count); });
    });
  } else {
    ranges_ = {{0, count, (execution.on_gpu() ? on_gpu_ : on_host_).data<ParticleVertex>()}};
  }
  return ranges_;
}

void VertexTransfer::close(const StepContext& context) {
  const ExecutionConfig& execution = context.config.execution;
  const std::int64_t count = context.state.count;
  const Work moved{.bytes = static_cast<double>(count) * vertex_bytes};
  if (copies_from_gpu(execution)) {
    context.gpu->time({Stage::download, "records", moved},
                      [&] { context.gpu->copy(on_host_.data(), on_gpu_.data(), bytes_for(count)); });
  }
  if (execution.on_gpu()) context.gpu->finish(context.timeline);
  if (buffers_ == nullptr) return;
  on_gl_thread_([&] {
    if (execution.uses(Transfer::interop)) {
      context.timeline.time({Stage::interop, "unmap"}, Track::window, [&] { buffers_->unmap(); });
    } else {
      glFinish();  // as for the map
      // After a CPU step, use as many threads as it did: changing the team's size makes OpenMP end and start
      // threads.
      const int threads = execution.backend == Backend::cpu ? execution.threads : upload_threads_;
      context.timeline.time({Stage::upload, "records", moved}, Track::window,
                            [&] { buffers_->upload(on_host_.data<ParticleVertex>(), count, threads); });
    }
    buffers_->show(context);
  });
  if (execution.on_gpu() && on_device_) context.gpu->expect_context_switch();
}

void VertexTransfer::wait_for_drawing(const ExecutionConfig& execution) {
  if (execution.on_gpu() && on_device_) glFinish();
}

void VertexTransfer::discard() {
  if (buffers_ != nullptr) buffers_->discard();
}

MemoryUse VertexTransfer::in_opengl(double bytes) const {
  return on_device_ ? MemoryUse{.device = bytes} : MemoryUse{.host = bytes};
}

MemoryUse VertexTransfer::bytes_per_particle(const ExecutionConfig& execution) const {
  return in_opengl(vertex_bytes) + MemoryUse{copies_through_host(execution) ? vertex_bytes : 0,
                                             copies_from_gpu(execution) ? vertex_bytes : 0};
}

MemoryUse VertexTransfer::memory() const {
  return in_opengl(static_cast<double>(capacity_) * vertex_bytes) +
         MemoryUse{static_cast<double>(on_host_.bytes()), static_cast<double>(on_gpu_.bytes())};
}

}  // namespace motes
