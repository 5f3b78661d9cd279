#version 330 core

layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec4 vertex_water;

#include "lighting.glsl"

out vec3 position;
out vec3 surface_normal;
out vec4 water;  // foam, path, bubbles and density: see WaterMesh::Vertex

void main() {
  position = vertex;
  surface_normal = vertex_normal;
  water = vertex_water;
  gl_Position = view_projection * (container_transform * vec4(vertex, 1.0));
}
