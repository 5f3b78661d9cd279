#pragma once

#include <functional>

#include "app/viewport/view_controls.hpp"
#include "web/engine/picture.hpp"

namespace motes::web {

// The canvas and the camera. It chooses the resolution, and times the drawing.
class Screen {
 public:
  ViewControls view;
  bool reduced_motion = false;
  std::optional<double> fixed_scale;  // of the resolution, which otherwise follows the drawing's cost

  // In CSS pixels, and the device's pixels per CSS pixel.
  void resize(double width, double height, double pixel_ratio);
  [[nodiscard]] double aspect() const { return width_ / height_; }
  [[nodiscard]] gl::Size size() const { return size_; }

  // The picture is downloaded after the next frame.
  void request_picture() { wants_picture_ = true; }

  // Handles a command for the camera or the tools, and returns false for any other.
  bool handle(std::string_view type, const Json& command, const SimulationConfig& running);

  // Draws one picture, or two side by side, unless nothing has changed. Returns whether it did.
  bool draw(std::span<Picture* const> pictures, bool on_gpu);

  // Waits until the last drawing is complete, and returns its span.
  std::optional<Span> finish_drawing();
  // For a drawing that has been waited for and timed with the step.
  void forget_drawing() { drawing_.reset(); }

  // Call it for each frame that has drawn.
  void adapt_resolution(double drawing_ms);

  // Names and rings to show over the picture, with their places from 0 to 1.
  [[nodiscard]] Json marks(const Picture& picture) const;

 private:
  double width_ = 1;
  double height_ = 1;
  double pixel_ratio_ = 1;
  double scale_ = 1;
  std::vector<double> recent_ms_;
  gl::Size size_{1, 1};
  double moved_ms_ = now_ms();
  bool wants_picture_ = false;
  bool on_gpu_ = false;
  std::optional<Span> drawing_;
  std::tuple<glm::mat4, gl::Size, std::vector<std::uint64_t>> drawn_;  // with the states' serial numbers
};

}  // namespace motes::web
