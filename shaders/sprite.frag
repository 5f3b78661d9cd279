#version 330 core

flat in vec3 peak;
flat in vec3 spot;
out vec4 colour;

void main() {
  vec2 offset = gl_FragCoord.xy - spot.xy;
  float bump = max(1.0 - dot(offset, offset) * spot.z, 0.0);
  colour = vec4(peak * (bump * bump * bump), 0.0);
}
