// Part of every kernel, as is the constant `group_size`.
//
// Other files declare their buffers at the start of a line, without a group or a binding: Kernel numbers them.
// They may declare one uniform struct, which receives the bytes of Uniforms::own.
// A kernel must clear the workgroup memory that it reads: WebGPU promises zeros, but Mesa 22 leaves old values.
// Unroll inner loops by hand. On NVIDIA's Vulkan driver, that more than doubles the speed of the direct sum.

struct Launch {
  first: u32,  // the number of this dispatch's first thread, when a range is dispatched in pieces
  count: u32,  // its threads. The last groups may have more, which must do nothing
  groups_per_row: u32,
}

@group(0) @binding(1) var<uniform> launch: Launch;
@group(0) @binding(2) var<uniform> traced_uniforms: array<vec4u, 1024>;

// From @builtin(global_invocation_id). It counts from the start of the piece.
fn thread_index(id: vec3u) -> u32 {
  return id.y * launch.groups_per_row * group_size + id.x;
}

// From @builtin(workgroup_id).
fn group_index(id: vec3u) -> u32 {
  return id.y * launch.groups_per_row + id.x;
}

// (bits ^ (bits >> shift)) * factor, in 64 bits. A vector holds the low half and then the high one.
fn mix_and_multiply(bits: vec2u, shift: u32, factor: vec2u) -> vec2u {
  let a = bits ^ vec2((bits.x >> shift) | (bits.y << (32 - shift)), bits.y >> shift);
  let middle = (a.x >> 16) * (factor.x & 0xFFFF) + (((a.x & 0xFFFF) * (factor.x & 0xFFFF)) >> 16);
  let other_middle = (a.x & 0xFFFF) * (factor.x >> 16) + (middle & 0xFFFF);
  let carry = (a.x >> 16) * (factor.x >> 16) + (middle >> 16) + (other_middle >> 16);
  return vec2(a.x * factor.x, carry + a.x * factor.y + a.y * factor.x);
}

// As in sim/base/random.hpp, for traced code.
fn split_mix(low: u32, high: u32) -> vec2u {
  let once = mix_and_multiply(vec2(low, high), 30, vec2u(0x1CE4E5B9, 0xBF58476D));
  return mix_and_multiply(mix_and_multiply(once, 27, vec2u(0x133111EB, 0x94D049BB)), 31, vec2u(1, 0));
}

fn split_mix_low(low: u32, high: u32) -> u32 {
  return split_mix(low, high).x;
}

fn split_mix_high(low: u32, high: u32) -> u32 {
  return split_mix(low, high).y;
}
