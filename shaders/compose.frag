#version 330 core

uniform sampler2D light;
uniform sampler2D glow;

in vec2 uv;
out vec4 colour;

void main() {
  vec3 c = texelFetch(light, ivec2(gl_FragCoord.xy), 0).rgb + 0.35 * textureLod(glow, uv, 0.0).rgb;

  // A core is thousands of times brighter than a tail. Taking the square root of the brightest channel fits both
  // and keeps the hue; the shoulder then lets only the very brightest fade towards white.
  float peak = max(c.r, max(c.g, c.b));
  c = (c + 0.01 * peak) * inversesqrt(1.0 + 1.5 * peak);
  c = c * inversesqrt(0.6 + c * c);

  vec2 from_centre = uv - 0.5;
  c += vec3(0.0006, 0.0009, 0.0026) * (1.0 - 1.5 * dot(from_centre, from_centre));

  // Noise of under one level keeps dark gradients from banding.
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  colour = vec4(sqrt(c) + dither / 255.0, 1.0);
}
