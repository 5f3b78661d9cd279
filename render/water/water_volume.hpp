#pragma once

#include "render/gl/clear_pass.hpp"
#include "render/gl/fullscreen_pass.hpp"
#include "render/scenery/container_view.hpp"
#include "render/scenery/shape_textures.hpp"

namespace motes {

// The water's density and foam on a grid of voxels, at three resolutions. Each is a 2D atlas of slices, so that
// OpenGL 3.3 can write it too. shaders/water/water_volume.glsl reads them.
class WaterVolume {
 public:
  explicit WaterVolume(bool compute);

  // Adds each particle to its eight nearest voxels.
  void deposit(const ContainerView& view);
  // Smooths what was deposited, and makes the coarser levels.
  void filter(const ContainerView& view, const ShapeTextures& shapes) const;

  // For the bound program. It takes the texture units from 4 up.
  void bind(const gl::Program& program) const;

  // The middle level's number of columns, along x and y.
  [[nodiscard]] gl::Size columns() const {
    return {static_cast<int>(grids_[1].x), static_cast<int>(grids_[1].y)};
  }

 private:
  void resize(glm::ivec3 counts);
  [[nodiscard]] std::int64_t sums_bytes() const {
    return levels_[0].size().pixels() * std::int64_t{sizeof(std::uint32_t)};
  }

  bool compute_;
  std::optional<gl::ClearPass> clear_;
  gl::Program deposit_;
  gl::FullscreenPass blur_, downsample_;
  std::array<glm::vec4, 3> grids_{};  // xyz: the numbers of voxels; w: the slices per row of the atlas
  std::vector<gl::Target> levels_;
  gl::Buffer sums_;                                // what compute shaders deposit
  gl::Target blended_{{1, 1}, gl::Format::rg32f};  // what point sprites deposit
};

}  // namespace motes
