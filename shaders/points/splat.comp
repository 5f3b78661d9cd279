#version 430 core

layout(local_size_x = 256) in;

layout(std430, binding = 0) readonly restrict buffer Vertices { vec4 vertices[]; };  // see ParticleVertex
layout(std430, binding = 1) restrict buffer Sums { uint sums[]; };
const uint dust_channel = 4u;

uniform mat4 view_projection;
uniform uint width;
uniform uint height;
uniform float focus_depth;
uniform float weight;  // of a particle at focus_depth
uniform float max_depth_gain;
uniform bool has_dust;  // otherwise dust emits light
uniform bool bilinear;
uniform float radius;  // of a sprite, as in sprite.vert; with 0, a particle is a point
uniform bool high_contention;
uniform uint first;
uniform uint count;

#include "visibility.glsl"

// Atomics on the same address serialise. Under high contention, each work group accumulates in a shared-memory hash
// table. A slot goes to the first address that hashes to it, which is most likely a busy one.
const uint slots = 2048u;
const uint empty_key = 0xffffffffu;
shared uint slot_keys[slots];
shared uint slot_sums[slots];

void add_to_sum(uint index, uint amount) {
  if (high_contention) {
    uint slot = (index * 2654435761u) >> 21;
    uint key = slot_keys[slot];
    if (key == empty_key) key = atomicCompSwap(slot_keys[slot], empty_key, index);
    if (key == empty_key || key == index) {
      atomicAdd(slot_sums[slot], amount);
      return;
    }
  }
  atomicAdd(sums[index], amount);
}

float visible_part(float amount, vec3 point, float depth) {
  return occluders > 0 || slice_scale > 0.0 ? amount * visibility(point, depth / focus_depth) : amount;
}

#include "shading.glsl"
#include "splat.glsl"

// Adds what sprite.vert and sprite.frag would draw.
void splat_sprite(vec4 particle, vec4 clip) {
  if (!(abs(clip.z) < clip.w)) return;
  float perspective_scale = min(focus_depth / clip.w, 2.0);
  float support = max(3.0 * radius * perspective_scale, min_support);
  float peak = visible_part(weight * perspective_scale * perspective_scale * sprite_peak(support), particle.xyz, clip.w);
  vec2 size = vec2(width, height);
  vec2 centre = (clip.xy / clip.w * 0.5 + 0.5) * size;
  vec2 low = clamp(ceil(centre - support - 0.5), vec2(0.0), size);
  vec2 high = clamp(floor(centre + support - 0.5), vec2(-1.0), size - 1.0);

  // The shares of up to three consecutive channels.
  float stop = fract(particle.w) * 3.0;
  uint channel = uint(stop);
  vec3 shares = vec3(1.0 - fract(stop), fract(stop), 0.0) * brightness_of(particle.w);
  if (particle.w < 0.0) {
    channel = 0u;
    shares = vec3(unpack_channel(particle.w, 0u), unpack_channel(particle.w, 1u), unpack_channel(particle.w, 2u));
  } else if (has_dust && is_dust(particle.w)) {
    channel = dust_channel;
    shares = vec3(brightness_of(particle.w), 0.0, 0.0);
  }

  for (float row = low.y; row <= high.y; ++row) {
    for (float column = low.x; column <= high.x; ++column) {
      vec2 offset = (vec2(column, row) + 0.5 - centre) / support;
      vec3 amounts = shares * (peak * sprite_profile(dot(offset, offset))) + 0.5;
      for (uint k = 0u; k < 3u; ++k) add_to_pixel(column, row, channel + k, amounts[k]);
    }
  }
}

void main() {
  for (uint slot = gl_LocalInvocationID.x; high_contention && slot < slots; slot += gl_WorkGroupSize.x) {
    slot_keys[slot] = empty_key;
    slot_sums[slot] = 0u;
  }
  barrier();

  for (uint i = gl_GlobalInvocationID.x; i < count; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
    vec4 particle = vertices[i];
    vec4 clip = view_projection * vec4(particle.xyz, 1.0);
    if (radius > 0.0) {
      splat_sprite(particle, clip);
    } else {
      splat_particle(first + i, particle.xyz, particle.w, clip.xyz, clip.w);
    }
  }

  barrier();
  for (uint slot = gl_LocalInvocationID.x; high_contention && slot < slots; slot += gl_WorkGroupSize.x) {
    if (slot_sums[slot] > 0u) atomicAdd(sums[slot_keys[slot]], slot_sums[slot]);
  }
}
