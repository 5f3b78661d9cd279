// From light to the picture. software_cloud.cpp does the same.

#include "palette.glsl"

uniform sampler2D light;
uniform sampler2D glow;
uniform float gain;
uniform bool as_density;
uniform bool high_contrast;

// A core is thousands of times brighter than a tail. Taking about the cube root of the brightest channel fits both
// and keeps the hue; film's shoulder then lets only the very brightest fade towards white.
vec3 film(vec3 c) {
  float peak = max(c.r, max(c.g, c.b));
  c = (c + 0.01 * peak) * inversesqrt((1.0 + 1.3 * peak) * sqrt(sqrt(1.0 + 0.6 * peak)));
  return c * inversesqrt(0.6 + c * c);
}

// Three decades.
vec3 density(float amount) {
  float place = 0.62 + 0.1003 * log2(amount + 1e-9);
  return palette_colour(clamp(place, 0.0, 1.0)) * clamp(1.0 + 4.0 * place, 0.0, 1.0);
}

vec4 shade(ivec2 pixel, vec2 uv) {
  // A map of density must show none where there is none.
  vec3 c = gain * (texelFetch(light, pixel, 0).rgb + (as_density ? 0.0 : 0.35) * textureLod(glow, uv, 0.0).rgb);
  c = as_density ? density(c.g) : film(c);

  vec2 from_centre = uv - 0.5;
  if (!high_contrast) c += vec3(0.0006, 0.0009, 0.0026) * (1.0 - 1.5 * dot(from_centre, from_centre));

  // Noise of under one level keeps dark gradients from banding.
  float dither = fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))) - 0.5;
  return vec4(sqrt(c) + dither / 255.0, 1.0);
}
