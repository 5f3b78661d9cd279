#version 330 core
#include "sphere.glsl"

out vec2 depth_and_shade;

void main() {
  depth_and_shade = vec2(hit_sphere().w, ball.z);
}
