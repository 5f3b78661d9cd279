#include "app/viewport/vertex_transfer.hpp"

#include <cstring>

namespace motes {
namespace {

constexpr double vertex_bytes = sizeof(ParticleVertex);

bool copies_through_host(const ExecutionConfig& execution) {
  return !execution.needs_interop();
}
bool copies_from_gpu(const ExecutionConfig& execution) {
  return execution.on_gpu() && copies_through_host(execution);
}
bool may_copy_image(const ExecutionConfig& execution) {
  return execution.backend->api == webgpu_api && execution.uses(Transfer::pageable);
}
MemorySpace staging_space(const ExecutionConfig& execution) {
  return execution.uses(Transfer::pinned) ? execution.open_device()->pinned_memory() : host_space();
}

std::size_t bytes_for(std::int64_t vertices) {
  return static_cast<std::size_t>(vertices) * sizeof(ParticleVertex);
}

}  // namespace

void VertexTransfer::trim(const SimulationConfig& config) {
  const auto wasteful = [&](const Buffer& buffer) {
    return buffer.bytes() / 8 > bytes_for(config.count + array_padding);
  };
  if (!copies_through_host(config.execution) || on_host_.space() != staging_space(config.execution) ||
      wasteful(on_host_))
    on_host_ = {};
  if (!copies_from_gpu(config.execution) || wasteful(on_gpu_)) on_gpu_ = {};
  if (!may_copy_image(config.execution)) splatter_.reset();
  if (config.execution.uses(Transfer::fused)) on_gl_thread_([&] { fit_buffers(config.execution, 0, 0); });
}

void VertexTransfer::fit_buffers(const ExecutionConfig& execution, std::int64_t count,
                                 std::int64_t spare_up_to) {
  if (buffers_ == nullptr) return;
  if (!execution.needs_interop()) buffers_->register_with(std::nullopt);
  buffers_->fit(count, spare_up_to);
  capacity_ = buffers_->capacity();
  if (execution.needs_interop()) buffers_->register_with(execution.device);
}

void VertexTransfer::fit_host_memory(const ExecutionConfig& execution, std::size_t bytes) {
  // Otherwise the first step would be charged for the page faults.
  if (on_host_.fit(staging_space(execution), bytes)) std::memset(on_host_.data(), 0, on_host_.bytes());
}

std::optional<FusedView> VertexTransfer::plan_packed_image(const ExecutionConfig& execution,
                                                           const DisplayedState& next) const {
  std::optional<FusedView> view;
  if (may_copy_image(execution) && plan_fused_)
    on_gl_thread_([&] { view = plan_fused_(next, SumRoute::packed_image); });
  return view;
}

void VertexTransfer::reserve(const SimulationConfig& config, std::int64_t spare_up_to) {
  const ExecutionConfig& execution = config.execution;
  const std::int64_t padded = capacity_ = round_up(config.count, array_padding);
  const bool splats = execution.uses(Transfer::fused) ||
                      plan_packed_image(execution, {.scene = config.scene, .count = config.count});
  on_gl_thread_([&] { fit_buffers(execution, splats ? 0 : config.count, spare_up_to); });
  if (copies_from_gpu(execution))
    on_gpu_.fit(execution.open_device()->memory(), bytes_for(std::max(capacity_, padded)));
  if (copies_through_host(execution) && !splats) fit_host_memory(execution, bytes_for(capacity_));
}

std::optional<SplatTarget> VertexTransfer::open_image(const StepContext& context, double time) {
  const ExecutionConfig& execution = context.config.execution;
  fused_.reset();
  if (!execution.uses(Transfer::fused)) return std::nullopt;
  DisplayedState next = DisplayedState::of(context);
  next.time = time;
  std::optional<SplatTarget> target;
  context.queue.finish(context.timeline);
  on_gl_thread_([&] {
    if (plan_fused_) fused_ = plan_fused_(next, SumRoute::interop);
    fit_buffers(execution, fused_ ? 0 : next.count, 0);
    if (!fused_) return;
    gl::finish();  // as in `open`
    context.timeline.time({Stage::interop, "map"}, Track::window, [&] {
      target = buffers_->map_for_splats(fused_->splat, next.count, execution.device);
    });
  });
  return target;
}

VertexRanges VertexTransfer::open(const StepContext& context) {
  const ExecutionConfig& execution = context.config.execution;
  const std::int64_t count = context.state.count;
  if (execution.needs_interop()) {
    if (buffers_->mapped()) return ranges_;
    context.queue.finish(context.timeline);
    on_gl_thread_([&] {
      gl::finish();  // the map would wait for the last frame anyway, and be charged for it
      context.timeline.time({Stage::interop, "map"}, Track::window, [&] { ranges_ = buffers_->map(count); });
    });
  } else {
    if (execution.on_gpu() && on_gpu_.bytes() < bytes_for(count))
      on_gpu_.fit(context.state.space(), bytes_for(count));
    ranges_ = {{0, count, (execution.on_gpu() ? on_gpu_ : on_host_).data<ParticleVertex>()}};
  }
  return ranges_;
}

void VertexTransfer::open_early(const StepContext& context) {
  if (context.config.execution.uses(Transfer::interop)) open(context);
}

void VertexTransfer::close(const StepContext& context) {
  if (!copy_image(context)) transfer_vertices(context);
  if (on_device_ && buffers_ != nullptr) context.queue.expect_context_switch();
}

// False if the vertices are wanted instead.
bool VertexTransfer::copy_image(const StepContext& context) {
  const ExecutionConfig& execution = context.config.execution;
  if (!may_copy_image(execution)) return false;
  const std::optional<FusedView> view = plan_packed_image(execution, DisplayedState::of(context));
  if (!view || !webgpu::Splatter::can_splat(context, view->splat)) {
    // The view may have changed since `reserve`.
    splatter_.reset();
    const std::int64_t count = context.state.count;
    if (capacity_ < count) on_gl_thread_([&] { fit_buffers(execution, count, 0); });
    if (on_host_.bytes() < bytes_for(count)) fit_host_memory(execution, bytes_for(count));
    return false;
  }
  const std::size_t bytes = packed_image_bytes(view->splat);
  const Work moved{.bytes = static_cast<double>(bytes)};
  fit_host_memory(execution, bytes);
  const Buffer& image = (splatter_ ? *splatter_ : splatter_.emplace())
                            .splat(context, on_gpu_, view->splat, view->high_contention);
  context.queue.time({Stage::download, "image", moved}, [&] { context.queue.copy(on_host_, image, bytes); });
  context.queue.finish(context.timeline);
  on_gl_thread_([&] {
    gl::finish();  // as for the map
    context.timeline.time({Stage::upload, "image", moved}, Track::window,
                          [&] { buffers_->upload_image(view->splat, on_host_.data(), upload_threads_); });
    buffers_->show(context, view);
  });
  return true;
}

void VertexTransfer::transfer_vertices(const StepContext& context) {
  const ExecutionConfig& execution = context.config.execution;
  const std::int64_t count = context.state.count;
  const Work moved{.bytes = static_cast<double>(count) * vertex_bytes};
  if (copies_from_gpu(execution)) {
    context.queue.time({Stage::download, "records", moved},
                       [&] { context.queue.copy(on_host_, on_gpu_, bytes_for(count)); });
  }
  context.queue.finish(context.timeline);
  if (buffers_ == nullptr) return;
  on_gl_thread_([&] {
    if (execution.needs_interop()) {
      context.timeline.time({Stage::interop, "unmap"}, Track::window, [&] { buffers_->unmap(); });
    } else {
      gl::finish();  // as for the map
      // After a CPU step, each thread uploads the share that is in its cache.
      const int threads = execution.backend == Backend::cpu ? execution.threads : upload_threads_;
      context.timeline.time({Stage::upload, "records", moved}, Track::window,
                            [&] { buffers_->upload(on_host_.data<ParticleVertex>(), count, threads); });
    }
    buffers_->show(context, fused_);
  });
}

bool VertexTransfer::is_stale() const {
  if (buffers_ == nullptr || !plan_fused_) return false;
  const std::optional<FusedView>& shown = buffers_->displayed().fused;
  if (!shown) return false;
  const std::optional<FusedView> wanted = plan_fused_(buffers_->displayed(), shown->route);
  return !wanted || wanted->view_projection != shown->view_projection || wanted->size != shown->size;
}

void VertexTransfer::wait_for_drawing(const ExecutionConfig& execution) {
  // Without interop there is no sure way to tell whether OpenGL draws on the same GPU.
  if (buffers_ != nullptr && execution.on_gpu() && (on_device_ || !execution.backend->has_interop))
    gl::finish();
}

void VertexTransfer::discard() {
  if (buffers_ != nullptr) buffers_->discard();
}

MemoryUse VertexTransfer::in_opengl(double bytes) const {
  return on_device_ ? MemoryUse{.device = bytes} : MemoryUse{.host = bytes};
}

MemoryUse VertexTransfer::bytes_per_particle(const ExecutionConfig& execution) const {
  if (execution.uses(Transfer::fused)) return {};
  return in_opengl(vertex_bytes) + MemoryUse{copies_through_host(execution) ? vertex_bytes : 0,
                                             copies_from_gpu(execution) ? vertex_bytes : 0};
}

MemoryUse VertexTransfer::unallocated_targets(const SimulationConfig& config) {
  double bytes = 0;
  if (plan_targets_) on_gl_thread_([&] { bytes = plan_targets_(*config.scene); });
  return in_opengl(bytes);
}

MemoryUse VertexTransfer::memory() const {
  return in_opengl(static_cast<double>(capacity_) * vertex_bytes) +
         MemoryUse{static_cast<double>(on_host_.bytes()),
                   static_cast<double>(on_gpu_.bytes() + (splatter_ ? splatter_->bytes() : 0))};
}

}  // namespace motes
