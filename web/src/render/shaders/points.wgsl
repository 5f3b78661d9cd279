// Accumulates a point cloud in an HDR image, whose alpha is the optical depth of dust. See DrawParams and Globes.

struct View {
  view_projection: mat4x4f,
  rays: mat4x4f,
  palette: array<vec3f, 4>,
  density_palette: array<vec3f, 4>,
  globe_centres: array<vec3f, 16>,
  globe_properties: array<vec3f, 16>,  // the radius, the glow and the bands
  globe_colours: array<vec3f, 16>,
  eye: vec3f,
  light: vec3f,
  viewport: vec2f,
  ring: vec2f,
  light_is_near: f32,
  globes: f32,
  occluders: f32,
  focus_depth: f32,
  intensity: f32,
  radius: f32,
  dust: f32,
  dust_blur: f32,
  slice_scale: f32,
  splat_weight: f32,
  as_density: f32,
  bloom_weight: f32,
  gain: f32,
  decay: f32,
}

var<uniform> view: View;
var<storage, read> vertices: array<vec4f>;
var<storage, read> earlier_vertices: array<vec4f>;
var<storage, read> highlights: array<array<f32, 6>>;
var<storage, read_write> sums: array<u32>;
var result: texture_storage_2d<rgba16float, write>;

const min_support = 1.5;
const max_half = 60000.0;  // a 16-bit float holds little more

fn sprite_peak(support: f32) -> f32 {
  return 1.2732 / (support * support);
}

fn sunlight(point: vec3f) -> f32 {
  let offset = point - view.globe_centres[0];
  let along = dot(offset, view.light);
  if view.occluders == 0 || view.light_is_near != 0 || along >= 0 {
    return 1;
  }
  return smoothstep(0.98, 1.02, length(offset - view.light * along) / view.globe_properties[0].x);
}

fn visibility(point: vec3f, depth: f32) -> f32 {
  let ray = point - view.eye;
  for (var k = 0; k < i32(view.occluders); k++) {
    let to_centre = view.globe_centres[k] - view.eye;
    if length(ray * saturate(dot(to_centre, ray) / dot(ray, ray)) - to_centre) < view.globe_properties[k].x {
      return 0;
    }
  }
  let off_slice = (depth / view.focus_depth - 1) * view.slice_scale;
  return max(1 - off_slice * off_slice, 0) * (0.02 + 0.98 * sunlight(point));
}

fn brightness_of(packed_colour: f32) -> f32 {
  return f32(u32(packed_colour) & 255) / 255;
}

// See ParticleVertex.
fn unpack_colour(packed_colour: f32) -> vec4f {
  if packed_colour < 0 {
    return vec4f(pow(max(unpack4x8unorm(u32(-1 - packed_colour)).bgr, vec3f(1e-6)), vec3f(2.2)), 0);
  }
  let absorbs = packed_colour >= 256 && view.dust > 0;
  return select(vec4f(colour_at(view.palette, fract(packed_colour)), 0), vec4f(0, 0, 0, view.dust), absorbs) *
         brightness_of(packed_colour);
}

struct Sprite {
  @builtin(position) clip: vec4f,
  @location(0) offset: vec2f,  // in units of its support
  @location(1) peak: vec4f,
}

fn sprite_corner(vertex: u32, centre: vec2f, support: f32, peak: vec4f) -> Sprite {
  let corner = (centre + support * quad_corner(vertex)) / view.viewport * 2 - 1;
  return Sprite(to_webgpu_clip(vec4f(corner, 0, 1)), quad_corner(vertex), min(peak, vec4f(max_half / 64)));
}

@vertex
fn particle_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Sprite {
  let particle = vertices[index];
  let clip = view.view_projection * vec4f(particle.xyz, 1);
  if !(clip.z > -clip.w) {
    return Sprite(clipped_away, vec2f(), vec4f());
  }
  let scale = min(view.focus_depth / clip.w, 2);
  let support = max(3 * view.radius * scale, min_support);
  let amount = view.intensity * scale * scale * sprite_peak(support) * visibility(particle.xyz, clip.w);
  return sprite_corner(vertex, (clip.xy / clip.w * 0.5 + 0.5) * view.viewport, support, amount * unpack_colour(particle.w));
}

@vertex
fn highlight_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Sprite {
  let own = highlights[index];
  return sprite_corner(vertex, vec2f(own[0], own[1]), own[2], vec4f(own[3], own[4], own[5], 0));
}

@fragment
fn sprite_fragment(in: Sprite) -> @location(0) vec4f {
  let falloff = max(1 - dot(in.offset, in.offset), 0);
  return in.peak * (falloff * falloff * falloff);
}

struct Streak {
  @builtin(position) clip: vec4f,
  @location(0) light: vec3f,
}

// A line from where a particle was in the previous frame. One that has jumped has been emitted again.
@vertex
fn streak_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Streak {
  let before = earlier_vertices[index];
  let now = vertices[index];
  let is_fading = now.w >= 0 && min(brightness_of(before.w), brightness_of(now.w)) < 0.5;
  if is_fading || !(distance(before.xyz, now.xyz) < 0.2 * view.focus_depth) {
    return Streak(clipped_away, vec3f());
  }
  let brightness = sprite_peak(max(3 * view.radius, min_support)) * view.intensity * select(1, view.decay, vertex == 0);
  let clip = view.view_projection * vec4f(select(now.xyz, before.xyz, vertex == 0), 1);
  return Streak(to_webgpu_clip(clip), unpack_colour(now.w).rgb * brightness);
}

@fragment
fn streak_fragment(in: Streak) -> @location(0) vec4f {
  return vec4f(in.light, 0);
}

// Converts the integer sums of sim/webgpu/splat.wgsl to colour, and clears them for the next frame.
@compute @workgroup_size(16, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(result);
  if any(id.xy >= size) {
    return;
  }
  let pixel = id.y * size.x + id.x;
  var colour = vec4f();
  for (var channel = 0u; channel < 5; channel++) {
    let index = channel * size.x * size.y + pixel;
    let sum = sums[index];
    if sum != 0 {
      colour += f32(sum) * select(vec4f(view.palette[channel % 4], 0), vec4f(0, 0, 0, view.dust), channel == 4);
      sums[index] = 0;
    }
  }
  textureStore(result, id.xy, min(colour * (view.intensity / view.splat_weight), vec4f(max_half)));
}
