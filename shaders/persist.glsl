uniform sampler2D light;
uniform sampler2D before;
uniform float kept;

// The brightest so far, not the sum, or a particle at rest would grow without end.
vec4 shade(ivec2 pixel, vec2 uv) {
  return max(texelFetch(light, pixel, 0), kept * texelFetch(before, pixel, 0));
}
