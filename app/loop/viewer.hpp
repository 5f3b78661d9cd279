#pragma once

#include "app/loop/inquiry.hpp"
#include "render/renderer.hpp"

namespace motes {

// How the user wants to see a scene. None of it is part of the set-up.
struct View {
  Paint paint = Paint::scene;
  Style style;
  bool cells = false;
  double time_scale = 1;
  bool replay = true;  // a live scene starts again when it has played out
};

// The user's eye and hand: the camera, and what is being looked at, followed and touched.
class Viewer {
 public:
  View view;
  Camera camera;
  Hand hand;

  // Through a point of the picture, in the frame that the particles are kept in.
  [[nodiscard]] Ray ray_through(double right, double down, double aspect) const;

  // These are answered after the next step.
  void pick(const Ray& ray);
  void frame_all();

  void stop_following();
  [[nodiscard]] const std::optional<Followed>& followed() const { return followed_; }
  [[nodiscard]] const std::optional<Vec3d>& followed_place() const { return followed_place_; }  // in the world
  [[nodiscard]] const Outline& outline() const { return outline_; }

  // For the frame loop: whether even a paused scene must be visited, what to ask, and what came of it.
  [[nodiscard]] bool has_questions() const;
  Inquiry take_questions();
  void hear(Answers answers, const Shown& shown);

 private:
  Inquiry asked_;
  bool following_ = false;
  Paint painted_ = Paint::scene;
  bool outlined_ = false;
  std::optional<Followed> followed_;
  std::optional<Vec3d> followed_place_;
  Outline outline_;
  glm::dmat4 placement_{1};
};

}  // namespace motes
