#include "app/loop/viewer.hpp"

namespace motes {
namespace {

// `w` is 1 for a point and 0 for a direction.
Vec3d transformed(const glm::dmat4& matrix, const Vec3d& v, double w) {
  const glm::dvec4 result = matrix * glm::dvec4(v.x, v.y, v.z, w);
  return {result.x, result.y, result.z};
}

}  // namespace

Ray Viewer::ray_through(double right, double down, double aspect) const {
  const Ray ray = camera.ray_through(right, down, aspect);
  const glm::dmat4 back = glm::inverse(placement_);
  return {transformed(back, ray.origin, 1), transformed(back, ray.direction, 0)};
}

void Viewer::pick(const Ray& ray) {
  asked_.pick = ray;
  following_ = true;
}

void Viewer::frame_all() {
  stop_following();
  asked_.extent = true;
}

void Viewer::stop_following() {
  following_ = false;
  asked_.pick.reset();
  followed_.reset();
  followed_place_.reset();
}

bool Viewer::has_questions() const {
  return asked_.pick || asked_.extent || view.colouring != painted_ || view.cells != outlined_;
}

Query Viewer::take_questions() {
  Query inquiry = std::exchange(asked_, {});
  if (followed_) inquiry.follow = followed_->id;
  inquiry.outline = outlined_ = view.cells;
  painted_ = view.colouring;
  return inquiry;
}

void Viewer::apply(QueryResult answers, const DisplayedState& shown) {
  const auto& container = shown.scene->physics.container;
  placement_ = container ? glm::dmat4(placement_of(*container, shown.container_clock)) : glm::dmat4(1);
  outline_ = std::move(answers.outline);
  if (answers.extent) camera.frame(answers.extent->centre, answers.extent->radius);
  if (!following_ || !answers.followed) {
    if (!asked_.pick) stop_following();
    return;
  }
  const bool same = followed_ && followed_->id == answers.followed->id;
  if (same && !answers.followed->force) answers.followed->force = followed_->force;  // no step was taken
  const Vec3d place = transformed(placement_, answers.followed->place, 1);
  camera.follow(place, same ? followed_place_ : std::nullopt);
  followed_ = answers.followed;
  followed_place_ = place;
}

}  // namespace motes
