#pragma once

#include "app/runner/query.hpp"
#include "render/renderer.hpp"

namespace motes {

// How the user wants to see a scene. None of it is part of the set-up.
struct View {
  Colouring colouring = Colouring::scene;
  RenderStyle style;
  bool cells = false;
  double time_scale = 1;
  bool replay = true;  // a live scene starts again when it has played out
};

// The user's eye and hand: the camera, and what is being looked at, followed and touched.
class Viewer {
 public:
  View view;
  Camera camera;
  MouseForce mouse_force;

  // Through a point of the picture, in the frame that the particles are kept in.
  [[nodiscard]] Ray ray_through(double right, double down, double aspect) const;

  // These are answered after the next step.
  void pick(const Ray& ray);
  void frame_all();

  void stop_following();
  [[nodiscard]] const std::optional<FollowedParticle>& followed() const { return followed_; }
  [[nodiscard]] const std::optional<Vec3d>& followed_place() const { return followed_place_; }  // in the world
  [[nodiscard]] const Outline& outline() const { return outline_; }

  // For the frame loop: whether even a paused scene must be visited, what to ask, and what came of it.
  [[nodiscard]] bool has_questions() const;
  Query take_questions();
  void apply(QueryResult answers, const DisplayedState& shown);

 private:
  Query asked_;
  bool following_ = false;
  Colouring painted_ = Colouring::scene;
  bool outlined_ = false;
  std::optional<FollowedParticle> followed_;
  std::optional<Vec3d> followed_place_;
  Outline outline_;
  glm::dmat4 placement_{1};
};

}  // namespace motes
