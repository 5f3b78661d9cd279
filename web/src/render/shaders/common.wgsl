// Part of every shader here. They follow the desktop's in shaders/, which explain the look. As in OpenGL, an image's
// first row is its bottom one, so only present.wgsl flips it.

var linear: sampler;

fn to_webgpu_clip(clip: vec4f) -> vec4f {
  return vec4f(clip.x, -clip.y, 0.5 * (clip.z + clip.w), clip.w);
}

const clipped_away = vec4f(2, 2, 2, 1);

// From -1 to 1, for a triangle strip.
fn quad_corner(vertex: u32) -> vec2f {
  return vec2f(vec2u(vertex & 1, vertex >> 1)) * 2 - 1;
}

fn centre_of(pixel: vec2u, size: vec2u) -> vec2f {
  return (vec2f(pixel) + 0.5) / vec2f(size);
}

// From 0 to 1, and different in neighbouring pixels.
fn pixel_noise(pixel: vec2f) -> f32 {
  return fract(dot(pixel, vec2f(0.7548777, 0.5698403)));
}

fn colour_at(palette: array<vec3f, 4>, position: f32) -> vec3f {
  let stop = position * 3;
  return mix(mix(mix(palette[0], palette[1], min(stop, 1)), palette[2], saturate(stop - 1)), palette[3], max(stop - 2, 0));
}
