#include "render/vertex_transfer.hpp"

#include <cstring>

namespace motes {
namespace {

constexpr double vertex_bytes = sizeof(ParticleVertex);

bool stages_on_host(const ExecutionConfig& execution) {
  return !execution.uses(Transfer::interop);
}
bool stages_on_gpu(const ExecutionConfig& execution) {
  return execution.on_gpu() && stages_on_host(execution);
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
  if (!stages_on_host(config.execution) || on_host_.space() != host_space(config.execution) ||
      wasteful(on_host_))
    on_host_ = {};
  if (!stages_on_gpu(config.execution) || wasteful(on_gpu_)) on_gpu_ = {};
}

void VertexTransfer::reserve(const SimulationConfig& config, std::int64_t spare_up_to) {
  const ExecutionConfig& execution = config.execution;
  capacity_ = round_up(config.count, array_padding);
  on_gl_thread_([&] {
    if (buffers_ == nullptr) return;
    if (!execution.uses(Transfer::interop)) buffers_->share_with(std::nullopt);
    buffers_->fit(config.count, spare_up_to);
    capacity_ = buffers_->capacity();
    if (execution.uses(Transfer::interop)) buffers_->share_with(execution.device);
  });
  if (stages_on_gpu(execution)) on_gpu_.fit(MemorySpace::device, bytes_for(capacity_));
  if (stages_on_host(execution) && on_host_.fit(host_space(execution), bytes_for(capacity_))) {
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
      glFinish();  // the map would wait for the last picture anyway, and be charged for it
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
  if (stages_on_gpu(execution)) {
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
      // Beside a CPU step, its own team: OpenMP would end and start threads to change the size.
      const int threads = execution.backend == Backend::cpu ? execution.threads : upload_threads_;
      context.timeline.time({Stage::upload, "records", moved}, Track::window,
                            [&] { buffers_->upload(on_host_.data<ParticleVertex>(), count, threads); });
    }
    buffers_->show(context);
  });
  if (execution.on_gpu() && on_device_) context.gpu->expect_context_switch();
}

MemoryUse VertexTransfer::in_opengl(double bytes) const {
  return on_device_ ? MemoryUse{.device = bytes} : MemoryUse{.host = bytes};
}

MemoryUse VertexTransfer::bytes_per_particle(const ExecutionConfig& execution) const {
  return in_opengl(vertex_bytes) +
         MemoryUse{stages_on_host(execution) ? vertex_bytes : 0, stages_on_gpu(execution) ? vertex_bytes : 0};
}

MemoryUse VertexTransfer::memory() const {
  return in_opengl(static_cast<double>(capacity_) * vertex_bytes) +
         MemoryUse{static_cast<double>(on_host_.bytes()), static_cast<double>(on_gpu_.bytes())};
}

}  // namespace motes
