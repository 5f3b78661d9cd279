#version 330 core

layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec3 vertex_colour;

#include "lighting.glsl"

out vec3 position;
out vec3 normal;
flat out vec3 albedo;

void main() {
  position = (container_transform * vec4(vertex, 1.0)).xyz;
  normal = mat3(container_transform) * vertex_normal;
  albedo = vertex_colour;
  gl_Position = view_projection * vec4(position, 1.0);
}
