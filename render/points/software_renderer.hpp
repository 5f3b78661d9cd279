#pragma once

#include <functional>
#include <glm/vec3.hpp>
#include <vector>

#include "render/points/draw_params.hpp"
#include "render/points/dust_map.hpp"
#include "sim/base/platform.hpp"

namespace motes {

// Draws point clouds on the CPU. With software OpenGL this is several times faster than shaders, mainly because
// it skips the tiles that no particle has touched.
class SoftwareRenderer {
 public:
  // Calls its argument with each part of the vertices, in host memory.
  using ReadVertices = std::function<void(const std::function<void(std::span<const ParticleVertex>)>&)>;

  // Accumulates the particles in the HDR image, with their dust, globes and highlights.
  void splat(const DrawParams& params, gl::Size size, const ReadVertices& read);

  // Adds bloom, tone-maps, and clears the HDR image for the next frame.
  void tone_map(const DrawParams& params, Exposure& exposure);

  // RGBA, from the bottom row up.
  [[nodiscard]] std::span<const std::uint32_t> pixels() const { return image_; }
  [[nodiscard]] int row_length() const { return hdr_.size.width; }

 private:
  struct ToneMapper;

  struct FloatImage {
    gl::Size size;
    std::vector<glm::vec3> pixels;

    explicit FloatImage(gl::Size dimensions)
        : size(dimensions), pixels(static_cast<std::size_t>(dimensions.pixels()), glm::vec3(0)) {}
    glm::vec3& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * size.width + x]; }
  };

  void resize(gl::Size size);
  void add(int x, int y, const glm::vec3& colour);
  void add_sprite(glm::vec2 centre, float support, const glm::vec3& peak);
  void add_point(glm::vec2 centre, const glm::vec3& colour);
  void for_rows(int rows, const std::function<void(int row)>& body) const;  // in parallel
  void draw_globes(const DrawParams& params);
  void compute_bloom(Exposure* exposure);
  void tone_map_tile(int column, int row, const ToneMapper& tone_mapper);
  [[nodiscard]] bool is_flat_at(int column, int row);

  int threads_ = platform::usable_cores();
  gl::Size size_;
  FloatImage hdr_{{}};             // padded to whole tiles
  std::vector<FloatImage> bloom_;  // a pyramid, starting at one value per tile and halving at each level
  FloatImage tile_colours_{{}};    // each tile's display colour from bloom alone
  DustMap dust_;
  std::vector<std::uint8_t> touched_;
  std::vector<std::uint32_t> image_;
};

}  // namespace motes
