#include "web/engine/page_output.hpp"

#include <cstring>

#include "app/lab/measurement.hpp"

namespace motes::web {
namespace {

std::size_t vertex_bytes(std::int64_t count) {
  return static_cast<std::size_t>(count) * sizeof(ParticleVertex);
}

}  // namespace

void PageVertices::upload() {
  if (std::exchange(upload_is_due, false))
    on_gpu.write(std::span(on_host.data(), vertex_bytes(displayed.count)));
}

void PageOutput::trim(const SimulationConfig& config) {
  const std::size_t bytes = vertex_bytes(round_up(config.count, array_padding));
  const auto drop_unless = [&](Buffer& buffer, bool needed) {
    if (needed && buffer.bytes() >= bytes && buffer.bytes() / 4 <= bytes) return;
    // A picture of the old state is not worth holding two buffers for.
    if (buffer.bytes() > 0) vertices_->displayed.count = 0;
    buffer = {};
  };
  drop_unless(vertices_->on_host, !config.execution.needs_interop());
  drop_unless(vertices_->on_gpu, uses_gpu(config.execution));
}

void PageOutput::reserve(const SimulationConfig& config, std::int64_t /*spare_up_to*/) {
  const std::size_t bytes = vertex_bytes(round_up(config.count, array_padding));
  if (uses_gpu(config.execution)) vertices_->on_gpu.fit(Backend::webgpu->open(0)->memory(), bytes);
  // Otherwise the first step would be charged for the page faults.
  if (Buffer& buffer = vertices_->on_host; !config.execution.needs_interop() && buffer.fit(host_space(), bytes))
    std::memset(buffer.data(), 0, bytes);
}

VertexRanges PageOutput::open(const StepContext& context) {
  const Buffer& buffer = context.config.execution.on_gpu() ? vertices_->on_gpu : vertices_->on_host;
  range_ = {0, context.state.count, buffer.data<ParticleVertex>()};
  return {&range_, 1};
}

void PageOutput::close(const StepContext& context) {
  const ExecutionConfig& execution = context.config.execution;
  PageVertices& vertices = *vertices_;
  const std::size_t bytes = vertex_bytes(context.state.count);
  const Work moved{.bytes = static_cast<double>(bytes)};
  vertices.host_is_current = !execution.needs_interop();
  if (execution.on_gpu() && vertices.host_is_current) {
    context.queue.time({Stage::download, "records", moved},
                       [&] { context.queue.copy(vertices.on_host, vertices.on_gpu, bytes); });
  }
  const std::uint64_t serial = vertices.displayed.serial;
  vertices.displayed = DisplayedState::of(context);
  vertices.displayed.serial = serial + 1;
  vertices.upload_is_due = vertices.host_is_current && vertices.on_gpu.bytes() > 0;
  if (vertices.on_queued && !vertices.host_is_current) vertices.on_queued(context);
  context.queue.finish(context.timeline);
  // The browser takes a copy at once. The rest of its way is timed with the drawing.
  if (vertices.upload_is_due && upload_ == Upload::with_step)
    context.timeline.time({Stage::upload, "records", moved}, Track::window, [&] { vertices.upload(); });
}

MemoryUse PageOutput::bytes_per_particle(const ExecutionConfig& execution) const {
  constexpr double bytes = sizeof(ParticleVertex);
  const double on_host = execution.needs_interop() ? 0 : bytes;
  // The budget of a CPU backend knows only the host's memory, which an integrated GPU shares.
  if (!execution.on_gpu()) return {.host = on_host + (uses_gpu(execution) ? bytes : 0)};
  return {on_host, bytes};
}

MemoryUse PageOutput::memory() const {
  return {static_cast<double>(vertices_->on_host.bytes()), static_cast<double>(vertices_->on_gpu.bytes())};
}

}  // namespace motes::web

std::unique_ptr<motes::VertexOutput> motes::make_measured_output(const Capabilities& /*capabilities*/,
                                                                 bool /*splats*/) {
  return std::make_unique<web::PageOutput>(std::make_shared<web::PageVertices>(), nullptr);
}
