#include "render/delivery.hpp"

#include <cstring>

namespace motes {
namespace {

constexpr double record_bytes = sizeof(DrawRecord);

bool stages_on_host(const Path& path) {
  return !path.uses(Transfer::interop);
}
bool stages_on_gpu(const Path& path) {
  return path.on_gpu() && stages_on_host(path);
}
Space host_space(const Path& path) {
  return path.uses(Transfer::pinned) ? Space::pinned : Space::pageable;
}

std::size_t bytes_for(std::int64_t records) {
  return static_cast<std::size_t>(records) * sizeof(DrawRecord);
}

}  // namespace

void Delivery::trim(const Setup& setup) {
  const auto wasteful = [&](const Buffer& buffer) {
    return buffer.bytes() / 8 > bytes_for(setup.count + array_padding);
  };
  if (!stages_on_host(setup.path) || on_host_.space() != host_space(setup.path) || wasteful(on_host_))
    on_host_ = {};
  if (!stages_on_gpu(setup.path) || wasteful(on_gpu_)) on_gpu_ = {};
}

void Delivery::reserve(const Setup& setup, std::int64_t spare_up_to) {
  const Path& path = setup.path;
  capacity_ = round_up(setup.count, array_padding);
  on_gl_thread_([&] {
    if (buffers_ == nullptr) return;
    if (!path.uses(Transfer::interop)) buffers_->share_with(std::nullopt);
    buffers_->fit(setup.count, spare_up_to);
    capacity_ = buffers_->capacity();
    if (path.uses(Transfer::interop)) buffers_->share_with(path.device);
  });
  if (stages_on_gpu(path)) on_gpu_.fit(Space::device, bytes_for(capacity_));
  if (stages_on_host(path) && on_host_.fit(host_space(path), bytes_for(capacity_))) {
    // Otherwise the first step would be charged for the page faults.
    std::memset(on_host_.data(), 0, on_host_.bytes());
  }
}

RecordRanges Delivery::open(const StepContext& context) {
  const Path& path = context.setup.path;
  const std::int64_t count = context.state.count;
  if (path.uses(Transfer::interop)) {
    context.gpu->finish(context.timeline);
    on_gl_thread_([&] {
      glFinish();  // the map would wait for the last picture anyway, and be charged for it
      context.timeline.time({Stage::interop, "map"}, Lane::window, [&] { ranges_ = buffers_->map(count); });
    });
  } else {
    ranges_ = {{0, count, (path.on_gpu() ? on_gpu_ : on_host_).data<DrawRecord>()}};
  }
  return ranges_;
}

void Delivery::close(const StepContext& context) {
  const Path& path = context.setup.path;
  const std::int64_t count = context.state.count;
  const Work moved{.bytes = static_cast<double>(count) * record_bytes};
  if (stages_on_gpu(path)) {
    context.gpu->time({Stage::download, "records", moved},
                      [&] { context.gpu->copy(on_host_.data(), on_gpu_.data(), bytes_for(count)); });
  }
  if (path.on_gpu()) context.gpu->finish(context.timeline);
  if (buffers_ == nullptr) return;
  on_gl_thread_([&] {
    if (path.uses(Transfer::interop)) {
      context.timeline.time({Stage::interop, "unmap"}, Lane::window, [&] { buffers_->unmap(); });
    } else {
      glFinish();  // as for the map
      // Beside a CPU step, its own team: OpenMP would end and start threads to change the size.
      const int threads = path.backend == Backend::cpu ? path.threads : upload_threads_;
      context.timeline.time({Stage::upload, "records", moved}, Lane::window,
                            [&] { buffers_->upload(on_host_.data<DrawRecord>(), count, threads); });
    }
    buffers_->show(context);
  });
  if (path.on_gpu() && on_device_) context.gpu->expect_context_switch();
}

MemoryUse Delivery::in_opengl(double bytes) const {
  return on_device_ ? MemoryUse{.device = bytes} : MemoryUse{.host = bytes};
}

MemoryUse Delivery::bytes_per_particle(const Path& path) const {
  return in_opengl(record_bytes) +
         MemoryUse{stages_on_host(path) ? record_bytes : 0, stages_on_gpu(path) ? record_bytes : 0};
}

MemoryUse Delivery::memory() const {
  return in_opengl(static_cast<double>(capacity_) * record_bytes) +
         MemoryUse{static_cast<double>(on_host_.bytes()), static_cast<double>(on_gpu_.bytes())};
}

}  // namespace motes
