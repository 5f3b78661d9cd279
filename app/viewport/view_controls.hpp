#pragma once

#include <glm/mat4x4.hpp>
#include <optional>

#include "app/runner/simulation_runner.hpp"
#include "render/renderer.hpp"

namespace motes {

// How the user wants to see a scene. None of it is part of the simulation's configuration.
struct ViewOptions {
  Colouring colouring = Colouring::scene;
  RenderStyle style;
  bool cells = false;
  double time_scale = 1;
  bool replay = true;  // reset a live scene when it has played out
};

// The camera, the mouse tool and the followed particle. It makes no OpenGL call.
class ViewControls {
 public:
  ViewOptions options;
  Camera camera;
  MouseForce mouse_force;

  // What the left button does. With `none` it orbits the camera and picks particles.
  [[nodiscard]] MouseForce::Action tool() const { return tool_; }
  void set_tool(MouseForce::Action tool);

  // The ray through a point of the image, in the particles' coordinates, which turn with their container.
  [[nodiscard]] Ray ray_through(double right, double down, double aspect) const;

  // These two take effect after the next step.
  void pick(const Ray& ray);
  void frame_all();

  void stop_following();
  void reset_camera();
  [[nodiscard]] const std::optional<FollowedParticle>& followed() const { return followed_; }
  [[nodiscard]] Vec3d to_world(const Vec3d& position) const;
  [[nodiscard]] const Outline& outline() const { return outline_; }

  [[nodiscard]] ViewRequest request() const;
  void apply(QueryResult result, const DisplayedState& displayed);

 private:
  MouseForce::Action tool_ = MouseForce::Action::none;
  Query query_;
  std::optional<FollowedParticle> followed_;
  Outline outline_;
  glm::dmat4 container_to_world_{1};
};

// Those of `user_colourings` that mean something for this configuration.
std::vector<Colouring> available_colourings(const SimulationConfig& config);
Colouring next_colouring(Colouring current, const SimulationConfig& config);

}  // namespace motes
