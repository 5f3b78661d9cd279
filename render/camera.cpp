#include "render/camera.hpp"

#include <algorithm>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

namespace motes {

void Camera::orbit(double right, double down) {
  now_.yaw_degrees -= 180 * right;
  now_.pitch_degrees = std::clamp(now_.pitch_degrees + 180 * down, -90.0, 90.0);
}

void Camera::pan(double right, double down) {
  now_.target += (axes().up * down - axes().right * right) * (now_.distance / focal_length);
}

void Camera::zoom(double notches) {
  now_.distance =
      std::clamp(now_.distance * std::pow(0.88, notches), home_.distance / 1e3, home_.distance * 1e3);
}

Camera::Axes Camera::axes() const {
  const double yaw = glm::radians(now_.yaw_degrees);
  const double pitch = glm::radians(now_.pitch_degrees);
  const Vec3d right{std::cos(yaw), std::sin(yaw), 0};
  const Vec3d back{std::sin(yaw) * std::cos(pitch), -std::cos(yaw) * std::cos(pitch), std::sin(pitch)};
  return {right, cross(back, right), back};
}

glm::vec2 Camera::depth_mapping() const {
  const double scale = farthest() / (farthest() - nearest());
  return {scale, -scale * nearest()};
}

glm::mat4 Camera::view_projection(double aspect) const {
  const auto precise = [](const Vec3d& v) { return glm::dvec3(v.x, v.y, v.z); };
  const Axes frame = axes();
  const glm::dmat4 view = glm::lookAt(precise(eye()), precise(now_.target), precise(frame.up));
  const glm::dmat4 shifted = glm::translate(glm::dmat4(1), {2 * shift_, 0, 0});
  return {shifted * glm::perspective(2 * std::atan(0.5 / focal_length), aspect, nearest(), farthest()) * view};
}

}  // namespace motes
