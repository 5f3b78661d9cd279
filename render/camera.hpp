#pragma once

#include <glm/mat4x4.hpp>

#include "sim/core/scene.hpp"

namespace motes {

// Orbits a target, with z up. Movements are in window heights, rightwards and downwards.
class Camera {
 public:
  // Pixels to a unit of length at unit depth, for each pixel of the picture's height.
  static constexpr double focal_length = 1.4;

  Camera() = default;
  explicit Camera(const Viewpoint& home) : home_(home), now_(home) {}

  void orbit(double right, double down);
  void pan(double right, double down);
  void zoom(double notches);
  void go_home() { now_ = home_; }

  [[nodiscard]] double distance() const { return now_.distance; }
  [[nodiscard]] double magnification() const { return home_.distance / now_.distance; }

  // The w of a projected point is its depth.
  [[nodiscard]] glm::mat4 view_projection(double aspect) const;

 private:
  struct Axes {
    Vec3d right, up, back;
  };
  [[nodiscard]] Axes axes() const;

  Viewpoint home_;
  Viewpoint now_;
};

}  // namespace motes
