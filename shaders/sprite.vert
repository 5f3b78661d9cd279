#version 330 core

layout(location = 0) in vec4 particle;  // see ParticleVertex

uniform mat4 view_projection;
uniform vec2 size;
uniform float focus_depth;
uniform float intensity;
uniform float radius;

#include "unpack_rgb.glsl"
#include "palette.glsl"

flat out vec3 peak;
flat out vec3 sprite;  // xy: centre in pixels; z: 1 / support^2

void main() {
  gl_Position = view_projection * vec4(particle.xyz, 1.0);
  float perspective_scale = clamp(focus_depth / gl_Position.w, 0.0, 2.0);

  // A smooth kernel that falls to zero at `support` pixels. A narrower one would shimmer as it moved across pixels.
  float support = max(3.0 * radius * perspective_scale, 1.5);
  gl_PointSize = 2.0 * support;
  sprite = vec3((gl_Position.xy / gl_Position.w * 0.5 + 0.5) * size, 1.0 / (support * support));

  vec3 colour = particle.w < 0.0 ? unpack_rgb(particle.w)
                                 : palette_colour(fract(particle.w)) * (floor(particle.w) / 255.0);
  // Normalises the kernel, whose integral is pi support^2 / 4.
  peak = colour * (intensity * perspective_scale * perspective_scale * sprite.z * 1.2732);
}
