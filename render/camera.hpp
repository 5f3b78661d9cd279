#pragma once

#include <glm/mat4x4.hpp>

#include "sim/core/mouse_force.hpp"
#include "sim/core/scene.hpp"

namespace motes {

inline glm::vec3 to_glm(const Vec3d& v) {
  return {v.x, v.y, v.z};
}

// Orbits a target, with z up. Movements are in window heights, rightwards and downwards. They
// set where it is going, and `glide` takes it there.
class Camera {
 public:
  // Pixels to a unit of length at unit depth, for each pixel of the picture's height.
  static constexpr double focal_length = 1.4;

  static constexpr double magnification_per_notch = 1 / 0.88;

  // Goes there too.
  void set_home(const Viewpoint& home) { now_ = goal_ = home_ = home; }

  void orbit(double right, double down);
  void pan(double right, double down);
  void zoom(double notches);
  // Moves the picture's centre, in window widths, to where no panel covers it.
  void set_shift(double right) { shift_ = right; }
  // Stands this many times further back, for a scene that is too wide for the room between them.
  void set_setback(double times) { setback_ = times; }
  void go_home();
  void frame(const Vec3d& centre, double radius);

  // Keeps a moving point in the middle. It had been at `before`, if it was being followed.
  void follow(const Vec3d& point, const std::optional<Vec3d>& before);

  void glide(double seconds);

  // Through a point of the picture, which runs from 0 to 1 rightwards and downwards.
  [[nodiscard]] Ray ray_through(double right, double down, double aspect) const;

  [[nodiscard]] const Viewpoint& viewpoint() const { return goal_; }
  [[nodiscard]] double distance() const { return now_.distance * setback_; }
  [[nodiscard]] double magnification() const { return home_.distance / distance(); }

  // The w of a projected point is its depth.
  [[nodiscard]] glm::mat4 view_projection(double aspect) const;

  struct Axes {
    Vec3d right, up, back;
  };
  [[nodiscard]] Axes axes() const;
  [[nodiscard]] Vec3d eye() const { return now_.target + axes().back * distance(); }

  // A point at depth d has x + y / d in the depth buffer.
  [[nodiscard]] glm::vec2 depth_mapping() const;

 private:
  [[nodiscard]] double nearest() const { return now_.distance / 50; }
  [[nodiscard]] double farthest() const { return now_.distance * 2e3; }

  Viewpoint home_;
  Viewpoint goal_;
  Viewpoint now_;
  double shift_ = 0;
  double setback_ = 1;
};

}  // namespace motes
