#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "render/gl/draw.hpp"
#include "render/gl/uploader.hpp"
#include "render/view/displayed_state.hpp"
#include "render/view/splat_buffer.hpp"

namespace motes {

// A quad is an instance of four vertices, which the vertex shader must spread by gl_VertexID.
enum class PointShape : std::uint8_t { point, quad };

// The particles' vertices, in a list of VBOs: growing appends a buffer and leaves the others alone, and each
// buffer stays within what a shader can address. Use it only from the OpenGL thread.
class VertexBuffers {
 public:
  explicit VertexBuffers(const gl::Info& info);

  // Resizes to hold `count` vertices. When growing, it reserves up to `spare_up_to`, to avoid growing again
  // soon.
  void fit(std::int64_t count, std::int64_t spare_up_to);

  // Frees the buffers. For use after the CUDA context is lost, which may have left them mapped.
  void discard();

  // Registers the buffers with a CUDA device, or unregisters them if given none.
  void register_with(std::optional<int> device);
  std::vector<VertexRange> map(std::int64_t count);
  // Maps the SplatBuffer in their place.
  SplatTarget map_for_splats(const SplatView& view, std::int64_t count, int device);
  void unmap() { splats_ && splats_->mapped() ? splats_->unmap() : interop_.value().unmap(); }
  [[nodiscard]] bool mapped() const {
    return (interop_ && interop_->mapped()) || (splats_ && splats_->mapped());
  }

  // Blocks until the upload has finished.
  void upload(const ParticleVertex* vertices, std::int64_t count, int threads);
  void upload_image(const SplatView& view, const std::byte* packed_image, int threads);

  void show(const StepContext& step, const std::optional<FusedView>& fused = std::nullopt);
  [[nodiscard]] const SplatBuffer& splats() const { return splats_.value(); }
  [[nodiscard]] const DisplayedState& displayed() const { return displayed_; }
  [[nodiscard]] std::int64_t capacity() const {
    return segments_.empty() ? 0 : segments_.back().first + segments_.back().capacity;
  }

  // Calls `use(buffer, first, count)` for the buffers that hold the first `count` displayed vertices.
  template <class Use>
  void for_each(std::int64_t count, const Use& use) const {
    if (displayed_.fused) {
      use(splats().buffer(), 0, std::min(count, max_leading_vertices));
    } else {
      for_segments(count, use);
    }
  }

  // Draws every `stride`-th of the first `count`, with the bound program.
  void draw(std::int64_t count, int stride = 1, PointShape shape = PointShape::point) const;

  // Replaces the contents of `to` with the first `count`.
  void copy_to(const gl::Buffer& to, std::int64_t count, gl::Usage usage) const;

  // Calls `use(vertices)` with each part of the first `count`, mapped into host memory.
  void read(std::int64_t count, const auto& use) const {
    for_each(count, [&](const gl::Buffer& buffer, std::int64_t /*first*/, std::int64_t size) {
      buffer.map<ParticleVertex>(size, use);
    });
  }

 private:
  struct Segment {
    gl::Buffer buffer;
    std::int64_t first = 0;
    std::int64_t capacity = 0;
  };

  template <class Use>
  void for_segments(std::int64_t count, const Use& use) const {
    for (const Segment& segment : segments_) {
      if (segment.first < count)
        use(segment.buffer, segment.first, std::min(segment.capacity, count - segment.first));
    }
  }
  SplatBuffer& splats_for(const SplatView& view, std::optional<int> device);
  void drop_splats();

  std::int64_t max_segment_size_;
  gl::Uploader uploader_;
  std::vector<Segment> segments_;
  std::optional<Interop> interop_;  // after the buffers, to unregister them before they are deleted
  std::optional<SplatBuffer> splats_;
  DisplayedState displayed_;
};

}  // namespace motes
