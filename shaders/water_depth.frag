#version 330 core
#include "sphere.glsl"

out vec2 depth_and_palette_position;

void main() {
  depth_and_palette_position = vec2(intersect_sphere().w, sphere.z);
}
