// Composites the water over the scene, with refraction, absorption, sky reflection, and foam where the water is fast or
// breaking up.

#include "palette.glsl"
#include "lighting.glsl"

uniform sampler2D scene_colour;
uniform sampler2D scene_depth;
uniform sampler2D surface;

// A one-sided difference, towards the neighbour that is closer in depth and so on the same piece of water.
vec3 tangent(ivec2 pixel, ivec2 offset, vec3 position, float depth) {
  float ahead = texelFetch(surface, min(pixel + offset, ivec2(size) - 1), 0).r;
  float behind = texelFetch(surface, max(pixel - offset, ivec2(0)), 0).r;
  float side_sign = abs(ahead - depth) < abs(behind - depth) ? 1.0 : -1.0;
  float neighbour_depth = side_sign > 0.0 ? ahead : behind;
  vec3 ray = ray_through((vec2(pixel) + side_sign * vec2(offset) + 0.5) / size);
  return side_sign * (eye + (neighbour_depth > 0.0 ? neighbour_depth : depth) * ray - position);
}

vec3 sky(vec3 direction) {
  vec3 colour = mix(vec3(0.04, 0.06, 0.11), vec3(0.45, 0.68, 1.0), smoothstep(0.0, 0.9, direction.z));
  vec3 lamp = normalize(vec3(0.3, 0.55, 0.78));
  return colour + 9.0 * smoothstep(0.965, 0.995, dot(direction, sun)) + 7.0 * smoothstep(0.965, 0.99, dot(direction, lamp));
}

vec4 shade(ivec2 pixel, vec2 uv) {
  vec2 water = texelFetch(surface, pixel, 0).rg;
  float solid = from_depth_buffer(texelFetch(scene_depth, pixel, 0).r);
  if (water.x == 0.0 || solid < water.x) return texelFetch(scene_colour, pixel, 0);

  vec3 ray = ray_through(uv);
  vec3 position = eye + water.x * ray;
  vec3 normal = normalize(cross(tangent(pixel, ivec2(2, 0), position, water.x),
                                tangent(pixel, ivec2(0, 2), position, water.x)));
  vec3 to_eye = -normalize(ray);

  // Assume that the water extends to the tank's far side, or to the first solid in it.
  vec3 exits = max((box[0] - eye) / ray, (box[1] - eye) / ray);
  float thickness = clamp((min(min(exits.x, exits.y), min(exits.z, solid)) - water.x) / extent, 0.0, 0.5);
  vec2 refracted_uv =
      uv - 0.12 * thickness * vec2(dot(normal, camera_axes[0]) * size.y / size.x, dot(normal, camera_axes[1]));
  float refracted_depth = from_depth_buffer(textureLod(scene_depth, refracted_uv, 0.0).r);
  vec3 behind = textureLod(scene_colour, refracted_depth > water.x ? refracted_uv : uv, 0.0).rgb;

  float sunward = 0.5 + 0.5 * dot(normal, sun);
  vec3 transmittance = exp(-(thickness + 0.02) * vec3(17.0, 7.0, 5.0));
  vec3 tint = palette_colour(0.33 * exp(-4.0 * thickness) + 0.35 * water.y);
  vec3 colour = behind * behind * transmittance +
                brightness * tint * (1.0 - transmittance) * (0.1 + 0.95 * sunward * sunward * sunward * sunward);
  colour = mix(colour, palette[3] * (0.6 + 0.6 * sunward), 0.85 * smoothstep(0.4, 0.9, water.y));

  float grazing = 1.0 - clamp(dot(normal, to_eye), 0.0, 1.0);
  colour = mix(colour, sky(reflect(-to_eye, normal)), 0.045 + 0.7 * grazing * grazing * grazing * grazing);
  return vec4(sqrt(colour * inversesqrt(1.0 + 0.25 * colour * colour)), 1.0);
}
