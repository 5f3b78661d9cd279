#pragma once

#include "render/program.hpp"

namespace motes::gl {

// Runs a file's `vec4 shade(ivec2 pixel, vec2 uv)` for every pixel of a target. It does so as a compute shader
// where it may: a data-centre GPU runs fragment shaders on only a few of its multiprocessors.
class PixelPass {
 public:
  PixelPass(std::string_view file, bool compute);

  // For setting its uniforms.
  [[nodiscard]] const Program& use() const {
    program_.use();
    return program_;
  }

  void run(const Target& target) const;

 private:
  bool compute_;
  Program program_;
  Object<Kind::vertex_array> no_vertices_;
};

}  // namespace motes::gl
