#pragma once

#include "render/gl/buffer.hpp"
#include "render/gl/program.hpp"
#include "render/scenery/shape_records.hpp"

namespace motes {

// The shapes' copies and distance fields, as the buffer textures that shaders/scenery/shapes.glsl reads.
class ShapeTextures {
 public:
  void update(const ContainerView& view);

  // The program must be bound.
  void bind(const gl::Program& program) const;

 private:
  ShapeRecords records_;
  gl::BufferTexture instances_{gl::Format::rgba32f};
  gl::BufferTexture fields_{gl::Format::r32f};
  std::optional<int> instance_count_;  // once the textures are filled
};

}  // namespace motes
