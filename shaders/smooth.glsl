// Melts the spheres' depths into a surface, along one direction, without joining what is far apart.

#include "studio.glsl"

uniform sampler2D surface;  // depth, or 0 for no water; and shade
uniform vec2 direction;

vec4 shade(ivec2 pixel, vec2 uv) {
  vec2 own = texelFetch(surface, pixel, 0).rg;
  if (own.x == 0.0) return vec4(0.0);
  const int taps = 7;
  float reach = 4.0 * radius + 0.004 * extent;
  vec2 stride = direction * reach * pixels_per_length / (own.x * float(taps));
  vec3 sum = vec3(own, 1.0);
  for (int k = 1; k <= taps; ++k) {
    ivec2 offset = ivec2(round(stride * float(k)));
    vec2 a = texelFetch(surface, clamp(pixel + offset, ivec2(0), ivec2(size) - 1), 0).rg;
    vec2 b = texelFetch(surface, clamp(pixel - offset, ivec2(0), ivec2(size) - 1), 0).rg;
    // Past an edge, the surface is taken to curve away.
    if (a.x == 0.0) a = own + vec2(reach, 0.0);
    if (b.x == 0.0) b = own + vec2(reach, 0.0);
    // Taps count in opposite pairs, which keeps a slope as it is.
    float bend = 0.5 * (a.x + b.x) - own.x;
    float along = float(k) / float(taps + 1);
    float weight = (1.0 - along * along) * (1.0 - along * along) * (1.0 - smoothstep(0.5 * reach, 1.5 * reach, abs(bend)));
    sum += weight * vec3(a + b, 2.0);
  }
  return vec4(sum.xy / sum.z, 0.0, 0.0);
}
