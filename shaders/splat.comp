#version 430 core

layout(local_size_x = 256) in;

layout(std430, binding = 0) readonly restrict buffer Records { vec4 records[]; };  // see DrawRecord
layout(std430, binding = 1) restrict buffer Sums { uint sums[]; };  // for each pixel, one a palette colour

uniform mat4 view_projection;
uniform vec2 size;
uniform float focus_depth;
uniform float weight;  // of a particle at that depth
uniform float nearest_gain;
uniform bool filtered;
uniform bool crowded;
uniform uint first;
uniform uint count;

#include "own_colour.glsl"

// Two numbers below 1 that stay with a particle, so that rounding by them does not flicker.
vec2 dither(uint particle) {
  uint bits = (particle ^ (particle >> 16)) * 0x7feb352du;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
  return vec2((bits >> 24) & 255u, (bits >> 16) & 255u) / 256.0 + 1.0 / 512.0;
}

// Atomics on one address wait for each other. When the picture is crowded, a group keeps its own sums for the
// first places that it meets, which are most likely the busiest.
const uint slots = 2048u;
const uint unowned = 0xffffffffu;
shared uint owners[slots];
shared uint held[slots];

void add(vec2 pixel, uint colour, float amount) {
  if (!(amount >= 1.0 && pixel.x >= 0.0 && pixel.y >= 0.0 && pixel.x < size.x && pixel.y < size.y)) return;
  uint place = (uint(pixel.y) * uint(size.x) + uint(pixel.x)) * 4u + colour;
  if (crowded) {
    uint slot = (place * 2654435761u) >> 21;
    uint owner = owners[slot];
    if (owner == unowned) owner = atomicCompSwap(owners[slot], unowned, place);
    if (owner == unowned || owner == place) {
      atomicAdd(held[slot], uint(amount));
      return;
    }
  }
  atomicAdd(sums[place], uint(amount));
}

void splat(vec2 at, uint colour, float amount, float rounding) {
  if (!filtered) {
    add(at, colour, amount + rounding);
    return;
  }
  vec2 corner = floor(at - 0.5);
  vec2 far = at - 0.5 - corner;
  vec2 near = 1.0 - far;
  add(corner, colour, amount * near.x * near.y + rounding);
  add(corner + vec2(1, 0), colour, amount * far.x * near.y + rounding);
  add(corner + vec2(0, 1), colour, amount * near.x * far.y + rounding);
  add(corner + vec2(1, 1), colour, amount * far.x * far.y + rounding);
}

void main() {
  for (uint slot = gl_LocalInvocationID.x; crowded && slot < slots; slot += gl_WorkGroupSize.x) {
    owners[slot] = unowned;
    held[slot] = 0u;
  }
  barrier();

  for (uint i = gl_GlobalInvocationID.x; i < count; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
    vec4 record = records[i];
    vec4 clip = view_projection * vec4(record.xyz, 1.0);
    if (!(clip.z > -clip.w)) continue;
    vec2 at = (clip.xy / clip.w * 0.5 + 0.5) * size;
    float nearness = focus_depth / clip.w;
    float amount = weight * min(nearness * nearness, nearest_gain);
    vec2 chance = dither(first + i);

    if (record.w < 0.0) {
      // The palette is then red, green and blue.
      vec3 light = own_colour(record.w) * amount;
      for (uint channel = 0u; channel < 3u; ++channel) splat(at, channel, light[channel], chance.y);
    } else {
      // One of the two nearest palette colours, by chance: one atomic then carries a coloured particle.
      splat(at, uint(fract(record.w) * 3.0 + chance.x), amount * floor(record.w) / 255.0, chance.y);
    }
  }

  barrier();
  for (uint slot = gl_LocalInvocationID.x; crowded && slot < slots; slot += gl_WorkGroupSize.x) {
    if (held[slot] > 0u) atomicAdd(sums[owners[slot]], held[slot]);
  }
}
