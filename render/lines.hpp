#pragma once

#include <optional>

#include "render/program.hpp"
#include "sim/core/outline.hpp"

namespace motes {

// A model's cells.
class Lines {
 public:
  void set(const Outline& outline);

  // Blends into the current target.
  void draw(const glm::mat4& view_projection) const;

 private:
  std::optional<gl::Program> program_;  // from the first outline on
  gl::Object<gl::Kind::buffer> points_;
  gl::Object<gl::Kind::vertex_array> layout_;
  GLsizei count_ = 0;
};

}  // namespace motes
