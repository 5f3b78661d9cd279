#version 330 core

flat in vec3 spot;

void main() {
  vec2 across = (gl_FragCoord.xy - spot.xy) * spot.z;
  if (dot(across, across) > 1.0) discard;
}
