#include "render/points/globes.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <numeric>

#include "render/points/shading.hpp"
#include "sim/core/particle_light.hpp"

namespace motes {

void Globes::look_through(const glm::mat4& view_projection, gl::Size size) {
  // Maps a point to its pixel's (x, y, 1) times its depth.
  const auto to_pixel = [&](const glm::dvec4& clip) {
    return glm::dvec3((clip.x + clip.w) * size.width / 2, (clip.y + clip.w) * size.height / 2, clip.w);
  };
  const glm::dmat3 inverse = glm::inverse(
      glm::dmat3(to_pixel(view_projection[0]), to_pixel(view_projection[1]), to_pixel(view_projection[2])));
  rays = inverse;
  eye = -(inverse * to_pixel(view_projection[3]));
}

float Globes::sunlight(const glm::vec3& point) const {
  if (occluders == 0 || light.w != 0) return 1;
  return glsl::sunlight_past(point, light, all.front().centre, all.front().radius);
}

float Globes::visibility(const glm::vec3& point) const {
  for (const PlacedGlobe& globe : std::span(all).first(occluders)) {
    if (glsl::is_occluded(point, eye, globe.centre, globe.radius)) return 0;
  }
  return glsl::with_ambient(sunlight(point));
}

glm::vec4 Globes::shade(const PlacedGlobe& globe, glm::vec2 pixel) const {
  const glm::vec3 ray = glm::normalize(rays * glm::vec3(pixel, 1));
  const shading::GlobeHit hit =
      shading::intersect_globe(globe.centre - eye, globe.radius, ray, glm::length(rays[1]));
  if (!(hit.coverage > 0)) return glm::vec4(0);
  const glm::vec3 to_light = glm::normalize(glm::vec3(light) - light.w * globe.centre);
  const float unshadowed = &globe != all.data()
                               ? sunlight(globe.centre + hit.normal * globe.radius)
                               : shading::ring_transmission(ring, globe.radius, hit.normal, to_light);
  return {shading::shade_globe(hit, globe.colour, globe.glow, globe.bands, to_light, unshadowed, light.w != 0),
          hit.coverage};
}

std::uint32_t Globes::within(glm::vec2 pixel, float margin) const {
  const glm::vec3 ray = glm::normalize(rays * glm::vec3(pixel, 1));
  const float angle = margin * glm::length(rays[1]);
  std::uint32_t bits = 0;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const float distance = glm::dot(all[k].centre - eye, ray);
    const glm::vec3 miss = eye - all[k].centre + ray * distance;
    const float reach = all[k].radius + distance * angle;
    if (distance > 0 && glm::dot(miss, miss) < reach * reach) bits |= 1U << k;
  }
  return bits;
}

std::vector<std::size_t> Globes::drawing_order() const {
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t k) { return glm::length(all[k].centre - eye); });
  return order;
}

void Globes::set_occluders(const gl::Uniforms& program) const {
  program.set("occluders", static_cast<int>(occluders));
  if (all.empty()) return;
  std::vector<glm::vec3> centres;
  std::vector<glm::vec3> properties;
  for (const PlacedGlobe& globe : all) {
    centres.push_back(globe.centre);
    properties.emplace_back(globe.radius, globe.glow, globe.bands);
  }
  program.set("globe_centres", centres);
  program.set("globe_properties", properties);
  program.set("eye", eye);
  program.set("light", glm::vec3(light));
  program.set("light_is_near", light.w);
}

void Globes::set_surfaces(const gl::Uniforms& program) const {
  set_occluders(program);
  program.set("globes", static_cast<int>(all.size()));
  if (all.empty()) return;
  std::vector<glm::vec3> colours(all.size());
  std::ranges::transform(all, colours.begin(), &PlacedGlobe::colour);
  program.set("globe_colours", colours);
  program.set("rays", glm::mat4(rays));
  program.set("ring", ring);
}

}  // namespace motes
