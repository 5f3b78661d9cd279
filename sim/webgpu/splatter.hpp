#pragma once

#include "sim/core/model.hpp"
#include "sim/core/splat.hpp"
#include "sim/device/webgpu/kernel.hpp"

namespace motes::webgpu {

// See splat.wgsl.
struct SplatUniforms {
  SplatView::Row x, y, z, w;
  Vec3<float> centre;
  float radius;
  Vec3<float> eye;
  float focus_depth;
  Vec3<float> to_sun;
  float weight;
  std::uint32_t width, height, has_dust, bilinear;
  float slice_scale;
  std::uint32_t count;
};

SplatUniforms splat_uniforms(const SplatView& view, std::int64_t count);

// Splats vertices where they are, so that only an image has to be copied to OpenGL.
class Splatter {
 public:
  Splatter();

  // Whether the state is on a WebGPU device, and the view's sums fit in one of its bindings.
  static bool can_splat(const StepContext& context, const SplatView& view);

  // Returns a buffer that starts with `packed_image_bytes(view)` bytes: see sim/core/packed_image.hpp.
  // `high_contention` says that the particles cover few pixels. It does not change the result.
  const Buffer& splat(const StepContext& context, const Buffer& vertices, const SplatView& view,
                      bool high_contention);

  [[nodiscard]] std::size_t bytes() const { return sums_.bytes() + image_.bytes(); }

 private:
  Kernel direct_;
  Kernel through_table_;
  Kernel pack_;
  Buffer sums_;  // all zero between calls
  Buffer image_;
};

}  // namespace motes::webgpu
