#pragma once

#include <glm/mat4x4.hpp>

#include "sim/core/scene.hpp"

namespace motes {

inline glm::vec3 to_glm(const Vec3d& v) {
  return {v.x, v.y, v.z};
}

// Orbits a target, with z up. Movements are in window heights, rightwards and downwards.
class Camera {
 public:
  // Pixels to a unit of length at unit depth, for each pixel of the picture's height.
  static constexpr double focal_length = 1.4;

  // Goes there too.
  void set_home(const Viewpoint& home) { now_ = home_ = home; }

  void orbit(double right, double down);
  void pan(double right, double down);
  void zoom(double notches);
  // Moves the picture's centre, in window widths, to where no panel covers it.
  void set_shift(double right) { shift_ = right; }
  void go_home() { now_ = home_; }

  [[nodiscard]] double distance() const { return now_.distance; }
  [[nodiscard]] double magnification() const { return home_.distance / now_.distance; }

  // The w of a projected point is its depth.
  [[nodiscard]] glm::mat4 view_projection(double aspect) const;

  struct Axes {
    Vec3d right, up, back;
  };
  [[nodiscard]] Axes axes() const;
  [[nodiscard]] Vec3d eye() const { return now_.target + axes().back * now_.distance; }

  // A point at depth d has x + y / d in the depth buffer.
  [[nodiscard]] glm::vec2 depth_mapping() const;

 private:
  [[nodiscard]] double nearest() const { return now_.distance / 50; }
  [[nodiscard]] double farthest() const { return now_.distance * 2e3; }

  Viewpoint home_;
  Viewpoint now_;
  double shift_ = 0;
};

}  // namespace motes
