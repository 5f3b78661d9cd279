#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "render/interop.hpp"
#include "render/uploader.hpp"
#include "sim/core/model.hpp"

namespace motes {

// The state whose records the buffers hold.
struct DisplayedState {
  std::shared_ptr<const Scene> scene;
  std::int64_t count = 0;
  double time = 0;
  double container_clock = 0;
  double radius = 0;  // of the largest particle, if they have a size
  Colouring colouring = Colouring::scene;
  std::uint64_t serial = 0;  // changes with the contents
};

// The draw records in OpenGL's memory. They lie in a list of buffers: growing adds one and disturbs none,
// and each stays within what a shader can address. Only OpenGL's thread may use it.
class VertexBuffers {
 public:
  explicit VertexBuffers(const gl::Info& info);

  // Makes room for `count`, and for up to `spare_up_to` when that saves growing again soon.
  void fit(std::int64_t count, std::int64_t spare_up_to);

  // After CUDA is lost, which may have left them mapped.
  void discard();

  // Registers the buffers with a CUDA device, or with none.
  void share_with(std::optional<int> device);
  std::vector<VertexRange> map(std::int64_t count);
  void unmap() { interop_.value().unmap(); }
  [[nodiscard]] bool mapped() const { return interop_ && interop_->mapped(); }

  // Returns when the records have arrived.
  void upload(const ParticleVertex* vertices, std::int64_t count, int threads);

  void show(const StepContext& step) {
    const State& state = step.state;
    displayed_ = {step.config.scene,
                  state.count,
                  state.time,
                  state.container_clock,
                  step.config.resolution().radius,
                  step.colouring,
                  displayed_.serial + 1};
  }
  [[nodiscard]] const DisplayedState& displayed() const { return displayed_; }
  [[nodiscard]] std::int64_t capacity() const {
    return parts_.empty() ? 0 : parts_.back().first + parts_.back().capacity;
  }

  // Calls `use(buffer, first, count)` for the buffers that hold the first `count` records.
  template <class Use>
  void for_each(std::int64_t count, const Use& use) const {
    for (const Part& part : parts_) {
      if (part.first < count) use(part.buffer.name(), part.first, std::min(part.capacity, count - part.first));
    }
  }

 private:
  struct Part {
    gl::Object<gl::Kind::buffer> buffer;
    std::int64_t first = 0;
    std::int64_t capacity = 0;
  };

  std::int64_t largest_part_;
  gl::Uploader uploader_;
  std::vector<Part> parts_;
  std::optional<Interop> interop_;  // after the buffers, so that it lets go of them first
  DisplayedState displayed_;
};

}  // namespace motes
