#version 330 core

#include "studio.glsl"

in vec3 position;
out vec4 colour;

// A pool of light, with faint lines that give the scale, fading into the backdrop.
void main() {
  vec2 from_middle = (position.xy - 0.5 * (box[0].xy + box[1].xy)) / (2.3 * extent);
  float pool = max(1.0 - dot(from_middle, from_middle), 0.0);
  pool *= pool * pool;
  vec2 cells = position.xy * 2.0;
  vec2 to_line = abs(fract(cells + 0.5) - 0.5) / fwidth(cells);
  float line = max(1.0 - min(to_line.x, to_line.y), 0.0);
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  colour = vec4(backdrop + pool * (vec3(0.2, 0.215, 0.25) + 0.05 * line) + dither / 255.0, 0.75 * sqrt(pool));
}
