#version 330 core

#include "lighting.glsl"

uniform bool glass;

in vec3 position;
in vec3 normal;
flat in vec3 albedo;
out vec4 colour;

void main() {
  vec3 to_eye = normalize(eye - position);
  vec3 facing = normalize(normal) * (dot(normal, to_eye) < 0.0 && glass ? -1.0 : 1.0);
  colour = lighting(albedo, facing, to_eye, glass ? 1.0 : 0.12);
  if (glass) {
    float grazing = 1.0 - dot(facing, to_eye);
    colour = vec4(mix(vec3(0.6, 0.72, 0.9), vec3(1.0), colour.r),
                  0.02 + 0.45 * grazing * grazing * grazing * grazing + 0.5 * max(colour.r - 0.45, 0.0));
  }
}
