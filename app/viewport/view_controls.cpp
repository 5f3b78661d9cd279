#include "app/viewport/view_controls.hpp"

#include <algorithm>
#include <utility>

namespace motes {
namespace {

// `w` is 1 for a point and 0 for a direction.
Vec3d transformed(const glm::dmat4& matrix, const Vec3d& v, double w) {
  const glm::dvec4 result = matrix * glm::dvec4(v.x, v.y, v.z, w);
  return {result.x, result.y, result.z};
}

}  // namespace

void ViewControls::set_tool(MouseForce::Action tool) {
  if (std::exchange(tool_, tool) != tool) stop_following();
}

Ray ViewControls::ray_through(double right, double down, double aspect) const {
  const Ray ray = camera.ray_through(right, down, aspect);
  const glm::dmat4 to_container = glm::inverse(container_to_world_);
  return {transformed(to_container, ray.origin, 1), transformed(to_container, ray.direction, 0)};
}

Vec3d ViewControls::to_world(const Vec3d& position) const {
  return transformed(container_to_world_, position, 1);
}

void ViewControls::pick(const Ray& ray) {
  query_.pick = ray;
  ++query_.serial;
}

void ViewControls::frame_all() {
  stop_following();
  query_.extent = true;
  ++query_.serial;
}

void ViewControls::stop_following() {
  if (followed_ || query_.pick) ++query_.serial;
  query_.pick.reset();
  followed_.reset();
}

void ViewControls::reset_camera() {
  stop_following();
  camera.reset_view();
}

ViewRequest ViewControls::request() const {
  ViewRequest request{{options.colouring, mouse_force}, query_, options.time_scale, options.replay};
  if (followed_) request.query.follow = followed_->id;
  request.query.outline = options.cells;
  return request;
}

void ViewControls::apply(QueryResult result, const DisplayedState& displayed) {
  const bool same_particle = followed_ && result.followed && followed_->id == result.followed->id;
  const auto previous_position = same_particle ? std::optional(to_world(followed_->position)) : std::nullopt;
  const auto& container = displayed.scene->physics.container;
  container_to_world_ =
      container ? glm::dmat4(container_to_world(*container, displayed.container_clock)) : glm::dmat4(1);
  outline_ = std::move(result.outline);
  if (result.serial != query_.serial) return;

  query_ = {.serial = query_.serial};
  if (result.extent) camera.frame(result.extent->centre, result.extent->radius);
  if (same_particle && !result.followed->force) result.followed->force = followed_->force;  // no step was taken
  followed_ = result.followed;
  if (followed_) camera.follow(to_world(followed_->position), previous_position);
}

std::vector<Colouring> available_colourings(const SimulationConfig& config) {
  std::vector<Colouring> available;
  std::ranges::copy_if(user_colourings, std::back_inserter(available), [&](Colouring colouring) {
    return supported_colouring(colouring, config) == colouring;
  });
  return available;
}

Colouring next_colouring(Colouring current, const SimulationConfig& config) {
  const std::vector<Colouring> available = available_colourings(config);
  const auto next = std::ranges::upper_bound(available, supported_colouring(current, config));
  return next == available.end() ? Colouring::scene : *next;
}

}  // namespace motes
