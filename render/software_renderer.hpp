#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "render/point_passes.hpp"
#include "render/surface.hpp"

namespace motes {

// The picture, made by plain loops. Where OpenGL is itself software they are several times faster than its
// shaders, chiefly because they skip the tiles that no particle has touched.
class SoftwareRenderer {
 public:
  // As for SpritePass.
  void splat(const DrawParams& view, gl::Size size);

  // Adds the glow, maps the tones as develop.glsl does, and leaves the light cleared.
  void develop(const DrawParams& view, Exposure& exposure);

  void copy_to(const Surface& surface) const;

 private:
  struct Film;

  struct Layer {
    gl::Size size;
    std::vector<glm::vec3> light;

    explicit Layer(gl::Size of) : size(of), light(static_cast<std::size_t>(of.pixels()), glm::vec3(0)) {}
    glm::vec3& at(int x, int y) { return light[static_cast<std::size_t>(y) * size.width + x]; }
  };

  void resize(gl::Size size);
  void add(int x, int y, const glm::vec3& light);
  void add_bump(glm::vec2 centre, float reach, const glm::vec3& light);
  void add_point(glm::vec2 centre, const glm::vec3& light);
  void spread_glow(Exposure* exposure);
  void develop_tile(int column, int row, const Film& film);
  [[nodiscard]] bool is_flat_at(int column, int row);

  gl::Size size_;
  Layer pixels_{{}};         // whole tiles, so a little larger than the picture
  std::vector<Layer> glow_;  // from one value a tile, each half the size of the one before
  Layer unlit_{{}};          // each tile's glow alone, as levels of the picture
  std::vector<std::uint8_t> touched_;
  std::vector<std::uint32_t> picture_;
  std::optional<gl::Target> target_;
};

}  // namespace motes
