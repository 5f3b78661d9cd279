#version 430 core

layout(local_size_x = 32, local_size_y = 8) in;

layout(std430, binding = 1) restrict buffer Sums { uint sums[]; };
layout(rgba32f, binding = 0) writeonly uniform image2D image;

uniform float intensity;  // per unit of an integer sum
uniform float dust;
uniform vec3 palette[4];
uniform bool clears;  // for the next frame. A fused kernel's sums are kept, since they may be shown again

// Converts the integer sums of splat.glsl to HDR colour.
void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = imageSize(image);
  if (pixel.x >= size.x || pixel.y >= size.y) return;
  int index = pixel.y * size.x + pixel.x;
  uint own[5];
  for (int channel = 0; channel < 5; ++channel) own[channel] = sums[channel * size.x * size.y + index];
  for (int channel = 0; channel < 5; ++channel) {
    if (clears && own[channel] != 0u) sums[channel * size.x * size.y + index] = 0u;
  }
  vec3 colour = vec3(0.0);
  for (int channel = 0; channel < 4; ++channel) colour += float(own[channel]) * palette[channel];
  imageStore(image, pixel, vec4(colour, float(own[4]) * dust) * intensity);
}
