#version 330 core

flat in vec3 peak;
flat in vec3 sprite;
out vec4 colour;

void main() {
  vec2 offset = gl_FragCoord.xy - sprite.xy;
  float falloff = max(1.0 - dot(offset, offset) * sprite.z, 0.0);
  colour = vec4(peak * (falloff * falloff * falloff), 0.0);
}
