// Splats vertices into an image of integer sums, as shaders/points/splat.comp does. It follows
// sim/core/splat.glsl and particle_light.glsl, which are GLSL and cannot be traced. A test compares them.

struct View {
  rows: mat4x4f,  // of the view-projection matrix
  globe_centre: vec3f,
  globe_radius: f32,
  eye: vec3f,
  focus_depth: f32,
  to_sun: vec3f,
  weight: f32,
  size: vec2u,
  has_dust: u32,
  bilinear: u32,
  slice_scale: f32,
  count: u32,
}

var<uniform> view: View;
var<storage, read> vertices: array<vec4f>;
var<storage, read_write> sums: array<atomic<u32>>;

// Atomics on the same address serialise. Under high contention, each group accumulates in a hash table. A slot goes
// to the first address that hashes to it, which is most likely a busy one. Its key is that index plus one.
var<workgroup> slot_keys: array<atomic<u32>, slots>;
var<workgroup> slot_sums: array<atomic<u32>, slots>;

fn add_to_sum(index: u32, amount: u32) {
  if high_contention {
    let slot = ((index * 2654435761u) >> 21) % slots;
    var key = atomicLoad(&slot_keys[slot]);
    if key == 0 {
      let claim = atomicCompareExchangeWeak(&slot_keys[slot], 0u, index + 1);
      key = select(claim.old_value, index + 1, claim.exchanged);
    }
    if key == index + 1 {
      atomicAdd(&slot_sums[slot], amount);
      return;
    }
  }
  atomicAdd(&sums[index], amount);
}

fn add_to_pixel(at: vec2f, channel: u32, amount: f32) {
  if amount >= 1 && all(at >= vec2f()) && all(at < vec2f(view.size)) {
    add_to_sum((channel * view.size.y + u32(at.y)) * view.size.x + u32(at.x), u32(amount));
  }
}

fn add_at(at: vec2f, channel: u32, amount: f32, rounding: f32) {
  if view.bilinear == 0 {
    add_to_pixel(at, channel, amount + rounding);
    return;
  }
  let corner = floor(at - 0.5);
  let far = at - 0.5 - corner;
  let near = 1 - far;
  add_to_pixel(corner, channel, amount * near.x * near.y + rounding);
  add_to_pixel(corner + vec2f(1, 0), channel, amount * far.x * near.y + rounding);
  add_to_pixel(corner + vec2f(0, 1), channel, amount * near.x * far.y + rounding);
  add_to_pixel(corner + vec2f(1, 1), channel, amount * far.x * far.y + rounding);
}

// 0 behind the globe, and little in its shadow.
fn light_past_globe(point: vec3f) -> f32 {
  let ray = point - view.eye;
  let to_centre = view.globe_centre - view.eye;
  let miss = ray * saturate(dot(to_centre, ray) / dot(ray, ray)) - to_centre;
  if dot(miss, miss) < view.globe_radius * view.globe_radius {
    return 0;
  }
  let offset = point - view.globe_centre;
  let along = dot(offset, view.to_sun);
  if along >= 0 {
    return 1;
  }
  return 0.02 + 0.98 * smoothstep(0.98, 1.02, length(offset - view.to_sun * along) / view.globe_radius);
}

fn splat_particle(index: u32, point: vec3f, packed_colour: f32) {
  let clip = vec4f(point, 1) * view.rows;
  if !(clip.z > -clip.w) {
    return;
  }
  let at = (clip.xy / clip.w * 0.5 + 0.5) * vec2f(view.size);
  let perspective_scale = view.focus_depth / clip.w;
  var amount = view.weight * min(perspective_scale * perspective_scale, max_depth_gain);
  if view.slice_scale > 0 {
    let off_slice = (clip.w / view.focus_depth - 1) * view.slice_scale;
    amount *= max(1 - off_slice * off_slice, 0);
  }
  if view.globe_radius > 0 {
    amount *= light_past_globe(point);
  }

  var hash = (index ^ (index >> 16)) * 0x7FEB352Du;
  hash = (hash ^ (hash >> 15)) * 0x846CA68Bu;
  let colour_rounding = (f32(hash >> 24) + 0.5) / 256;
  let rounding = (f32((hash >> 16) & 255) + 0.5) / 256;

  if packed_colour < 0 {
    for (var channel = 0u; channel < 3; channel++) {
      let level = f32((u32(-1 - packed_colour) >> (16 - 8 * channel)) & 255) / 255;
      if level > 0 {
        add_at(at, channel, amount * pow(level, 2.2), rounding);
      }
    }
    return;
  }
  let colour = u32(fract(packed_colour) * 3 + colour_rounding);
  let is_dust = view.has_dust != 0 && packed_colour >= 256;
  let brightness = f32(u32(packed_colour) & 255) * (1.0 / 255);
  add_at(at, select(colour, dust_channel, is_dust), amount * brightness, rounding);
}

@compute @workgroup_size(group_size)
fn splat(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  if high_contention {
    // Mesa's software adapter does not zero them.
    for (var slot = thread; slot < slots; slot += group_size) {
      atomicStore(&slot_keys[slot], 0u);
      atomicStore(&slot_sums[slot], 0u);
    }
    workgroupBarrier();
  }

  let first = launch.first * vertices_per_thread;  // of the binding
  let begin = group_index(group) * group_size * vertices_per_thread;
  let end = min(begin + group_size * vertices_per_thread, min(launch.count * vertices_per_thread, view.count - first));
  for (var k = begin + thread; k < end; k += group_size) {
    let vertex = vertices[k];
    splat_particle(first + k, vertex.xyz, vertex.w);
  }

  if high_contention {
    workgroupBarrier();
    for (var slot = thread; slot < slots; slot += group_size) {
      let sum = atomicLoad(&slot_sums[slot]);
      if sum > 0 {
        atomicAdd(&sums[atomicLoad(&slot_keys[slot]) - 1], sum);
      }
    }
  }
}
