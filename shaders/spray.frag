#version 330 core

#include "palette.glsl"

uniform bool has_traced_depth;  // otherwise the depth test hides a drop
uniform sampler2D traced;

flat in vec3 sprite;
flat in vec2 drop;
out vec4 colour;

// A drop is clear in the middle, with a bright rim and a highlight.
void main() {
  if (has_traced_depth && texelFetch(traced, ivec2(gl_FragCoord.xy), 0).a < drop.x) discard;
  vec2 offset = (gl_FragCoord.xy - sprite.xy) * sprite.z;
  float cover = clamp((1.0 - length(offset)) / sprite.z + 0.5, 0.0, 1.0);
  float highlight = max(1.0 - 1.8 * distance(offset, vec2(-0.3, 0.35)), 0.0);
  colour = vec4(sqrt(mix(palette[2], palette[3], 0.7 + 0.3 * highlight)),
                drop.y * cover * min(0.4 + 0.35 * dot(offset, offset) + highlight, 1.0));
}
