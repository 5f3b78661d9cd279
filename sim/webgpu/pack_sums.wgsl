// Packs each pixel's five sums into two words, and clears them. shaders/points/unpack_sums.glsl reverses it.
// The four colours have 11 bits each and share an exponent, so they are exact below 2,048. Dust has 10 bits.
//   word 0, from the lowest bit: colours 0 and 1, dust
//   word 1: colours 2 and 3, the colours' exponent, dust's exponent

var<storage, read_write> sums: array<u32>;
var<storage, read_write> image: array<vec2u>;

fn exponent_for(largest: u32, bits: u32) -> u32 {
  return max(32 - countLeadingZeros(largest), bits) - bits;
}

fn mantissa(sum: u32, exponent: u32, bits: u32) -> u32 {
  let half_bit = (sum >> (max(exponent, 1) - 1)) & min(exponent, 1);
  return min((sum >> exponent) + half_bit, (1u << bits) - 1);
}

fn take(channel: u32, pixel: u32) -> u32 {
  let index = channel * launch.count + pixel;
  let sum = sums[index];
  if sum != 0 {
    sums[index] = 0;
  }
  return sum;
}

@compute @workgroup_size(group_size)
fn pack_sums(@builtin(global_invocation_id) id: vec3u) {
  let pixel = thread_index(id);
  if pixel >= launch.count {
    return;
  }
  let colours = vec4u(take(0, pixel), take(1, pixel), take(2, pixel), take(3, pixel));
  let dust = take(4, pixel);
  let exponent = exponent_for(colours.x | colours.y | colours.z | colours.w, 11);
  let dust_exponent = exponent_for(dust, 10);
  image[first_pixel + pixel] = vec2u(
    mantissa(colours.x, exponent, 11) | (mantissa(colours.y, exponent, 11) << 11) |
      (mantissa(dust, dust_exponent, 10) << 22),
    mantissa(colours.z, exponent, 11) | (mantissa(colours.w, exponent, 11) << 11) |
      (exponent << 22) | (dust_exponent << 27));
}
