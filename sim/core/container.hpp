#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/base/vec3.hpp"

// The walls and obstacles of a scene: a box, and the solids inside it.
namespace motes {

enum class Form : std::uint8_t { sphere, pillar, plane, hourglass };

inline constexpr std::array<std::string_view, 4> form_names{"sphere", "pillar", "plane", "hourglass"};

// docs/scenes.md says what each member means for each form.
template <class T>
struct Solid {
  Form form = Form::sphere;
  Vec3<T> centre{0, 0, 0};
  Vec3<T> normal{0, 0, 1};
  T radius = 1;
  T neck = 0;
  Vec3<T> velocity{0, 0, 0};

  // An hourglass's inner radius, at a height above its centre.
  [[nodiscard]] MOTES_HD T bore(T height) const {
    return neck + (radius - neck) * height * height / (height * height + T(0.5) * radius * radius);
  }
};

// What the user has done to a container. It follows ContainerInput gradually, and is not saved.
struct ContainerPose {
  double tilt = 0;                  // in radians about the y axis, added to the scene's own
  Solid<double> ball{.radius = 0};  // an extra obstacle, while its radius is above 0
};

// The signed distance from a wall to a point, with the wall's normal and velocity there.
template <class T>
struct Gap {
  T distance;  // negative inside the wall
  Vec3<T> normal;
  Vec3<T> wall_velocity;
  int wall = 0;  // set by Walls::visit: a solid's index, or from Walls::first_face on, a face of the box
};

template <class T>
MOTES_HD Gap<T> gap_to(const Solid<T>& solid, const Vec3<T>& point) {
  Vec3<T> away = point - solid.centre;
  if (solid.form == Form::plane) return {dot(away, solid.normal), solid.normal, solid.velocity};
  const T height = away.z;
  if (solid.form != Form::sphere) away.z = 0;
  const T distance = length(away);
  const Vec3<T> outwards = distance > 0 ? away * (1 / distance) : Vec3<T>{1, 0, 0};
  if (solid.form != Form::hourglass) return {distance - solid.radius, outwards, solid.velocity};
  // The distance to the tangent at the point's height: an approximation that is exact on the surface.
  const T denominator = height * height + T(0.5) * solid.radius * solid.radius;
  const T slope =
      (solid.radius - solid.neck) * height * solid.radius * solid.radius / (denominator * denominator);
  const T cosine = inverse_sqrt(1 + slope * slope);
  return {(solid.bore(height) - distance) * cosine, (Vec3<T>{0, 0, slope} - outwards) * cosine, solid.velocity};
}

// The container at one instant, as a value that can be passed to a kernel.
template <class T>
struct Walls {
  static constexpr int max_solids = 4;
  static constexpr int first_face = max_solids + 1;

  Vec3<T> low, high;
  Solid<T> solids[max_solids + 1];  // the scene's, then the user's ball
  int solid_count = 0;
  T reach = T(1e30);  // walls that are farther than this from a point may be left out

  // Calls `visitor.meet(gap)` for each solid within reach, and then for the nearer face along each axis.
  template <class Visitor>
  MOTES_HD void visit(const Vec3<T>& point, Visitor& visitor) const {
    for (int k = 0; k < solid_count; ++k) {
      Gap<T> gap = gap_to(solids[k], point);
      gap.wall = k;
      if (gap.distance < reach) visitor.meet(gap);
    }
    visit_face(point.x - low.x, high.x - point.x, {1, 0, 0}, first_face, visitor);
    visit_face(point.y - low.y, high.y - point.y, {0, 1, 0}, first_face + 2, visitor);
    visit_face(point.z - low.z, high.z - point.z, {0, 0, 1}, first_face + 4, visitor);
  }

 private:
  template <class Visitor>
  MOTES_HD void visit_face(T above, T below, const Vec3<T>& axis, int wall, Visitor& visitor) const {
    if (!(lesser(above, below) < reach)) return;
    visitor.meet({lesser(above, below),
                  axis * (above < below ? T(1) : T(-1)),
                  {0, 0, 0},
                  above < below ? wall : wall + 1});
  }
};

}  // namespace motes
