#include "render/vertex_buffers.hpp"

#include "sim/core/state.hpp"

namespace motes {
namespace {

constexpr std::int64_t stride_bytes = sizeof(ParticleVertex);
constexpr std::int64_t smallest_part = 1 << 16;

}  // namespace

VertexBuffers::VertexBuffers(const gl::Info& info)
    : largest_part_(std::min<std::int64_t>(info.largest_storage_block, 1 << 30) / stride_bytes / smallest_part *
                    smallest_part),
      uploader_(info) {}

void VertexBuffers::fit(std::int64_t count, std::int64_t spare_up_to) {
  while (!parts_.empty() && capacity() > 4 * std::max(count, smallest_part)) {
    if (interop_) interop_->keep_first(parts_.size() - 1);
    parts_.pop_back();
  }
  if (displayed_.count > std::min(count, capacity())) {
    displayed_.count = std::min(count, capacity());
    ++displayed_.serial;
  }
  if (count <= capacity()) return;

  // Registering a buffer with CUDA is slow, so a dragged slider should seldom need one.
  const std::int64_t wanted = std::max(count, std::min(2 * capacity(), spare_up_to));
  while (capacity() < wanted) {
    Part part{{}, capacity(), std::min(round_up(wanted - capacity(), smallest_part), largest_part_)};
    glBindBuffer(GL_ARRAY_BUFFER, part.buffer.name());
    glBufferData(GL_ARRAY_BUFFER, part.capacity * stride_bytes, nullptr, GL_DYNAMIC_DRAW);
    gl::check("making room for the particles");
    parts_.push_back(std::move(part));
  }
}

void VertexBuffers::discard() {
  interop_.reset();
  parts_.clear();
  displayed_.count = 0;
}

void VertexBuffers::share_with(std::optional<int> device) {
  if (interop_ && (interop_->device() != device || interop_->mapped())) interop_.reset();
  if (!device) return;
  if (!interop_) interop_.emplace(*device);
  while (interop_->size() < parts_.size()) interop_->add(parts_[interop_->size()].buffer.name());
}

std::vector<VertexRange> VertexBuffers::map(std::int64_t count) {
  const std::vector<void*> pointers = interop_.value().map();
  std::vector<VertexRange> ranges;
  for_each(count, [&](GLuint /*buffer*/, std::int64_t first, std::int64_t size) {
    ranges.push_back({first, size, static_cast<ParticleVertex*>(pointers[ranges.size()])});
  });
  return ranges;
}

void VertexBuffers::upload(const ParticleVertex* vertices, std::int64_t count, int threads) {
  for_each(count, [&](GLuint buffer, std::int64_t first, std::int64_t size) {
    uploader_.upload(buffer, std::as_bytes(std::span(vertices + first, static_cast<std::size_t>(size))),
                     threads);
  });
  glFinish();
  gl::check("uploading the particles");
}

}  // namespace motes
