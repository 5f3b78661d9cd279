#version 330 core

layout(location = 0) in vec4 record;  // see DrawRecord

uniform mat4 view_projection;
uniform vec2 size;
uniform float focus_depth;
uniform float light;
uniform float radius;

#include "own_colour.glsl"
#include "palette.glsl"

flat out vec3 peak;
flat out vec3 spot;  // the centre in pixels, and the inverse square of the reach

void main() {
  gl_Position = view_projection * vec4(record.xyz, 1.0);
  float nearness = clamp(focus_depth / gl_Position.w, 0.0, 2.0);

  // A smooth bump that ends at `reach`. Any narrower than this, it would shimmer as it crossed pixels.
  float reach = max(3.0 * radius * nearness, 1.5);
  gl_PointSize = 2.0 * reach;
  spot = vec3((gl_Position.xy / gl_Position.w * 0.5 + 0.5) * size, 1.0 / (reach * reach));

  vec3 colour = record.w < 0.0 ? own_colour(record.w) : palette_colour(fract(record.w)) * (floor(record.w) / 255.0);
  // The bump's integral is pi reach^2 / 4.
  peak = colour * (light * nearness * nearness * spot.z * 1.2732);
}
