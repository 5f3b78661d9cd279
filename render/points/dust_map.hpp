#pragma once

#include <glm/vec2.hpp>
#include <vector>

#include "render/gl/types.hpp"

namespace motes {

// The optical depth of dust across the image, for drawing on the CPU. It is kept on a grid of square cells,
// and written and read with bilinear weights.
class DustMap {
 public:
  void clear(gl::Size image, int cell_size) {
    scale_ = 1 / static_cast<float>(cell_size);
    width_ = static_cast<std::size_t>(image.width / cell_size) + 3;
    cells_.assign(width_ * (static_cast<std::size_t>(image.height / cell_size) + 3), 0);
  }

  // `amount` is an optical depth times an area in pixels. The point must be in the image.
  void add(glm::vec2 point, float amount) {
    amount *= scale_ * scale_;
    for_corners(point, [&](std::size_t cell, float weight) { cells_[cell] += amount * weight; });
  }

  [[nodiscard]] float at(glm::vec2 point) const {
    float sum = 0;
    for_corners(point, [&](std::size_t cell, float weight) { sum += cells_[cell] * weight; });
    return sum;
  }

 private:
  template <class Use>
  void for_corners(glm::vec2 point, const Use& use) const {
    const glm::vec2 place = point * scale_ + 0.5F;
    const glm::ivec2 corner(place);
    const glm::vec2 upper = place - glm::vec2(corner);
    const glm::vec2 lower = 1.0F - upper;
    const std::size_t first = static_cast<std::size_t>(corner.y) * width_ + corner.x;
    use(first, lower.x * lower.y);
    use(first + 1, upper.x * lower.y);
    use(first + width_, lower.x * upper.y);
    use(first + width_ + 1, upper.x * upper.y);
  }

  float scale_ = 1;
  std::size_t width_ = 0;
  std::vector<float> cells_;
};

}  // namespace motes
