#pragma once

#include "render/gl/program.hpp"
#include "render/points/draw_params.hpp"
#include "render/view/vertex_buffers.hpp"

namespace motes {

// Joins each particle to its position in the previous frame, so that trails have no gaps however far it moved.
class StreakPass {
 public:
  // Larger clouds are so dense that the gaps do not show.
  static constexpr std::int64_t max_count = 100'000;

  // Blends into the current target by maximum. With a `decay` of 0 it only notes the positions.
  void draw(const DrawParams& params, float decay);

 private:
  gl::Program program_{"streak.vert", "streak.frag"};
  gl::VertexArray vertex_array_;
  gl::Buffer current_, previous_;
  std::int64_t previous_count_ = 0;
};

}  // namespace motes
