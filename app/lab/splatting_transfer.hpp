#pragma once

#include "app/viewport/vertex_transfer.hpp"
#include "render/points/point_passes.hpp"

namespace motes {

// A vertex transfer that goes on until the particles are in an HDR image of the scene's own view. That is the
// first point at which a fused kernel and the other modes have done the same work.
class SplattingTransfer : public VertexTransfer {
 public:
  static constexpr gl::Size size{1920, 1080};

  SplattingTransfer(VertexBuffers& buffers, bool on_device);

  void close(const StepContext& context) override;

 private:
  const VertexBuffers* vertices_;
  SplatPass pass_;
  PackedImagePass packed_pass_{true};
  gl::Target image_{size, gl::Format::rgba32f};
};

}  // namespace motes
