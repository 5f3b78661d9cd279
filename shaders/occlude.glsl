// Darkens what nearer things crowd, and what the sun does not see.

#include "studio.glsl"

uniform sampler2D picture;
uniform sampler2D depths;
uniform sampler2D shadows;
uniform float shadow_strength;

const int taps = 16;

// The k-th point of a sunflower in the unit disc.
vec2 seed(int k, float turn) {
  float angle = 2.39996 * float(k) + turn;
  return sqrt((float(k) + 0.5) / float(taps)) * vec2(cos(angle), sin(angle));
}

// Opposite taps are averaged, so that a slope does not occlude itself.
float crowding(vec2 uv, float depth, float reach, float turn) {
  vec2 span = reach * pixels_per_length / (depth * size);
  float sum = 0.0;
  for (int k = 0; k < taps; ++k) {
    vec2 offset = seed(k, turn);
    float a = depth - from_buffer(textureLod(depths, uv + offset * span, 0.0).r);
    float b = depth - from_buffer(textureLod(depths, uv - offset * span, 0.0).r);
    float rise = 0.5 * (a + b) / (reach * length(offset));
    sum += clamp(rise - 0.03, 0.0, 1.0) * clamp(2.0 - max(a, b) / (2.0 * reach), 0.0, 1.0);
  }
  return sum / float(taps);
}

float shadow(vec3 position, float turn) {
  vec3 seen = (sun_projection * vec4(position, 1.0)).xyz * 0.5 + 0.5;
  if (max(abs(seen.x - 0.5), abs(seen.y - 0.5)) > 0.5) return 0.0;
  float margin = 0.008 + 0.25 * radius / extent;
  float sum = 0.0;
  for (int k = 0; k < taps; ++k) {
    float blocker = textureLod(shadows, seen.xy + 0.005 * seed(k, turn), 0.0).r;
    sum += blocker < 1.0 ? smoothstep(0.5 * margin, 1.5 * margin, seen.z - blocker) : 0.0;
  }
  return sum / float(taps);
}

vec4 shade(ivec2 pixel, vec2 uv) {
  vec4 colour = texelFetch(picture, pixel, 0);
  float stored = texelFetch(depths, pixel, 0).r;
  if (stored == 1.0) return colour;
  float depth = from_buffer(stored);
  float turn = 6.2832 * fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403)));
  float open = (1.0 - 0.9 * crowding(uv, depth, 2.5 * radius, turn)) * (1.0 - 0.9 * crowding(uv, depth, 0.08 * extent + 3.0 * radius, turn));
  float sunlit = 1.0 - shadow_strength * colour.a * shadow(eye + depth * ray_through(uv), turn);
  return vec4(colour.rgb * sqrt(open * sunlit), 1.0);
}
