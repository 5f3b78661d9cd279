// One direction of a bilateral filter that smooths the spheres' depths into a water surface, preserving depth edges.

#include "lighting.glsl"

uniform sampler2D surface;  // r: depth, or 0 where there is no water; g: palette position
uniform vec2 direction;

vec4 shade(ivec2 pixel, vec2 uv) {
  vec2 centre = texelFetch(surface, pixel, 0).rg;
  if (centre.x == 0.0) return vec4(0.0);
  const int taps = 7;
  float filter_radius = 4.0 * radius + 0.004 * extent;
  vec2 stride = direction * filter_radius * pixels_per_unit / (centre.x * float(taps));
  vec3 sum = vec3(centre, 1.0);
  for (int k = 1; k <= taps; ++k) {
    ivec2 offset = ivec2(round(stride * float(k)));
    vec2 a = texelFetch(surface, clamp(pixel + offset, ivec2(0), ivec2(size) - 1), 0).rg;
    vec2 b = texelFetch(surface, clamp(pixel - offset, ivec2(0), ivec2(size) - 1), 0).rg;
    // Beyond the silhouette, assume that the surface curves away from the camera.
    if (a.x == 0.0) a = centre + vec2(filter_radius, 0.0);
    if (b.x == 0.0) b = centre + vec2(filter_radius, 0.0);
    // Opposite taps share one weight, which preserves slopes.
    float curvature = 0.5 * (a.x + b.x) - centre.x;
    float t = float(k) / float(taps + 1);
    float weight = (1.0 - t * t) * (1.0 - t * t) *
                   (1.0 - smoothstep(0.5 * filter_radius, 1.5 * filter_radius, abs(curvature)));
    sum += weight * vec3(a + b, 2.0);
  }
  return vec4(sum.xy / sum.z, 0.0, 0.0);
}
