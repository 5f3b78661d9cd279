#version 330 core

layout(location = 0) in vec4 record;  // see DrawRecord; the brightness is the size

#include "palette.glsl"
#include "studio.glsl"

flat out vec3 spot;  // the centre in pixels, and the inverse of the radius there
flat out vec3 ball;  // depth, radius and shade
flat out vec3 albedo;

void main() {
  gl_Position = view_projection * (placement * vec4(record.xyz, 1.0));
  float depth = gl_Position.w;
  ball = vec3(depth, radius * floor(record.w) / 255.0, fract(record.w));
  albedo = palette_colour(ball.z);
  // Any smaller, and it could fall between the pixels.
  float reach = max(ball.y * pixels_per_length / depth, 0.71);
  gl_PointSize = 2.0 * reach;
  spot = vec3((gl_Position.xy / depth * 0.5 + 0.5) * viewport, 1.0 / reach);
  // The point stands in front of its sphere, so that hidden ones are rejected before they are shaded.
  if (depth_mapping.x != 0.0 && depth > ball.y) gl_Position.z = (2.0 * to_buffer(depth - ball.y) - 1.0) * depth;
}
