var image: texture_2d<f32>;

struct Corner {
  @builtin(position) clip: vec4f,
  @location(0) uv: vec2f,
}

@vertex
fn present_vertex(@builtin(vertex_index) vertex: u32) -> Corner {
  return Corner(vec4f(quad_corner(vertex), 0, 1), 0.5 * quad_corner(vertex) + 0.5);
}

@fragment
fn present_fragment(in: Corner) -> @location(0) vec4f {
  return vec4f(textureSample(image, linear, in.uv).rgb, 1);
}
