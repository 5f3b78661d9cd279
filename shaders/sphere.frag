#version 330 core
#include "sphere.glsl"

flat in vec3 albedo;
out vec4 colour;

void main() {
  vec3 normal = mat3(eye_axes[0], eye_axes[1], eye_axes[2]) * hit_sphere().xyz;
  colour = lit(albedo, normal, eye_axes[2], 0.4);
}
