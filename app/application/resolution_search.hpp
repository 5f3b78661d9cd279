#pragma once

#include <array>
#include <cstddef>
#include <optional>

namespace motes {

// Lowers the picture's resolution while drawing limits the frame rate, for as long as that helps. It reads no
// clock.
class ResolutionSearch {
 public:
  // Per frame, measured over several frames.
  struct Observation {
    bool limited_by_drawing = false;  // the frame has no time to spare, and drawing is most of it
    double draw_ms = 0;
    double pixel_ms = 0;  // the part of `draw_ms` that does not depend on the count
    double frame_budget_ms = 0;
  };

  // True if the scale has changed. The count must then stay as it is until the next observation.
  bool update(const Observation& seen);

  // The share of the surface's pixels per side.
  [[nodiscard]] double scale() const { return scales.at(level_); }

 private:
  static constexpr std::array scales{1.0, 0.7, 0.5};

  std::size_t level_ = 0;
  std::size_t last_useful_level_ = scales.size() - 1;
  std::optional<double> draw_ms_before_;  // set while a lower resolution is being tried
};

}  // namespace motes
