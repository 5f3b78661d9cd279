#version 330 core

// Particles of water that fly alone are too small for the volume, and are drawn as drops.

layout(location = 0) in vec4 particle;

#include "lighting.glsl"

uniform float width;

flat out vec3 sprite;  // xy: centre in pixels; z: 1 / radius in pixels
flat out vec2 drop;  // its depth in extents, and its opacity

void main() {
  gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
  gl_PointSize = 1.0;
  sprite = vec3(0.0);
  drop = vec2(0.0);
  if (particle.w >= 255.0) return;
  gl_Position = view_projection * (container_transform * vec4(particle.xyz, 1.0));
  float pixel_radius = min(0.6 * radius, 0.009 * width) * pixels_per_unit / gl_Position.w;
  float drawn_radius = max(pixel_radius, 1.0);
  gl_PointSize = 2.0 * drawn_radius + 1.0;
  sprite = vec3((gl_Position.xy / gl_Position.w * 0.5 + 0.5) * viewport, 1.0 / drawn_radius);
  drop = vec2(gl_Position.w / extent, mix(0.3, 1.0, max(2.0 * fract(particle.w) - 1.0, 0.0)) * pixel_radius / drawn_radius);
}
