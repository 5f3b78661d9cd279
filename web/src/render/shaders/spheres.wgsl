// Grains as sphere impostors, with a shadow map and ambient occlusion. It follows container.wgsl.

@vertex
fn floor_vertex(@builtin(vertex_index) vertex: u32) -> Surface {
  return place_vertex(vertex, placements[0], view.view_projection);
}

@fragment
fn floor_fragment(in: Surface) -> @location(0) vec4f {
  let from_centre = (in.position.xy - 0.5 * (view.box[0].xy + view.box[1].xy)) / (2.3 * view.extent);
  let spotlight = pow(max(1 - dot(from_centre, from_centre), 1e-6), 3);
  let cells = in.position.xy * 2;
  let to_line = abs(fract(cells + 0.5) - 0.5) / fwidth(cells);
  if view.eye.z < in.position.z {
    discard;  // from below, the floor would hide everything
  }
  let lit = spotlight * (vec3f(0.2, 0.215, 0.25) + 0.05 * max(1 - min(to_line.x, to_line.y), 0));
  return vec4f(view.background + lit + (pixel_noise(in.clip.xy) - 0.5) / 255, 0.75 * sqrt(spotlight));
}

@fragment
fn solid_fragment(in: Surface) -> @location(0) vec4f {
  return lighting(albedo_of(in.material), normalize(in.normal), normalize(view.eye - in.position), 0.12);
}

struct Impostor {
  @builtin(position) clip: vec4f,
  @location(0) offset: vec2f,  // in radii
  @location(1) sphere: vec2f,  // its depth and its radius
  @location(2) albedo: vec3f,
}

// A smaller sprite could miss every pixel's centre.
const min_pixel_radius = 0.71;

// A vertex's brightness holds its relative radius.
fn radius_of(particle: vec4f) -> f32 {
  return view.sphere_radius * floor(particle.w) / 255;
}

@vertex
fn sphere_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Impostor {
  let particle = vertices[index];
  let clip = view.view_projection * vec4f(to_world(particle.xyz), 1);
  let pixel_radius = max(radius_of(particle) * view.pixels_per_unit / clip.w, min_pixel_radius);
  let corner = clip + vec4f(quad_corner(vertex) * 2 * pixel_radius / view.viewport * clip.w, 0, 0);
  return Impostor(select(clipped_away, to_webgpu_clip(corner), radius_of(particle) > 0), quad_corner(vertex),
                  vec2f(clip.w, radius_of(particle)), colour_at(view.palette, fract(particle.w)));
}

struct Fragment {
  @location(0) colour: vec4f,
  @builtin(frag_depth) depth: f32,
}

@fragment
fn sphere_fragment(in: Impostor) -> Fragment {
  let z_squared = 1 - dot(in.offset, in.offset);
  if z_squared < 0 {
    discard;
  }
  let z = sqrt(z_squared);
  let normal = mat3x3f(view.camera_axes[0], view.camera_axes[1], view.camera_axes[2]) * vec3f(in.offset, z);
  return Fragment(lighting(in.albedo, normal, view.camera_axes[2], 0.4), to_depth_buffer(in.sphere.x - in.sphere.y * z));
}

// A few hundred thousand enlarged particles cast the same shadow as millions.
@vertex
fn sphere_shadow_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Impostor {
  let particle = vertices[index * u32(view.shadow_stride)];
  let radius = radius_of(particle) * sqrt(view.shadow_stride) / view.extent;
  let corner = view.sun_projection * vec4f(to_world(particle.xyz), 1) + vec4f(quad_corner(vertex) * radius, 0, 0);
  return Impostor(to_webgpu_clip(corner), quad_corner(vertex), vec2f(), vec3f());
}

@fragment
fn sphere_shadow_fragment(in: Impostor) {
  if dot(in.offset, in.offset) > 1 {
    discard;
  }
}

const taps = 16;

// Opposite taps are averaged, so that a sloping surface does not occlude itself.
fn occlusion(pixel: vec2f, depth: f32, sample_radius: f32, rotation: f32) -> f32 {
  let span = sample_radius * view.pixels_per_unit / depth;
  var sum = 0.0;
  for (var k = 0; k < taps; k++) {
    let offset = spiral_tap(k, taps, rotation);
    let a = depth - depth_at(vec2i(pixel + offset * span));
    let b = depth - depth_at(vec2i(pixel - offset * span));
    sum += saturate(0.5 * (a + b) / (sample_radius * length(offset)) - 0.03) * saturate(2 - max(a, b) / (2 * sample_radius));
  }
  return sum / taps;
}

fn shadow(position: vec3f, rotation: f32) -> f32 {
  let place = (view.sun_projection * vec4f(position, 1)).xyz * 0.5 + 0.5;
  if any(abs(place.xy - 0.5) > vec2f(0.494)) {
    return 0;
  }
  let bias = 0.008 + 0.25 * view.radius / view.extent;
  var sum = 0.0;
  for (var k = 0; k < taps; k++) {
    let texel = (place.xy + 0.005 * spiral_tap(k, taps, rotation)) * vec2f(textureDimensions(shadow_map));
    let blocker = textureLoad(shadow_map, vec2i(texel), 0);
    sum += select(0, smoothstep(0.5 * bias, 1.5 * bias, place.z - blocker), blocker < 1);
  }
  return sum / taps;
}

@compute @workgroup_size(16, 8)
fn darken(@builtin(global_invocation_id) id: vec3u) {
  if any(id.xy >= textureDimensions(result)) {
    return;
  }
  var colour = textureLoad(source, id.xy, 0);
  if textureLoad(scene_depth, id.xy, 0) < 1 {
    let pixel = vec2f(id.xy) + 0.5;
    let depth = depth_at(vec2i(id.xy));
    let rotation = 6.2832 * pixel_noise(vec2f(id.xy));
    let unoccluded = (1 - 0.9 * occlusion(pixel, depth, 2.5 * view.radius, rotation)) *
                     (1 - 0.9 * occlusion(pixel, depth, 0.08 * view.extent + 3 * view.radius, rotation));
    let position = view.eye + depth * ray_through(pixel / view.viewport);
    colour *= sqrt(unoccluded * (1 - view.shadow_strength * colour.a * shadow(position, rotation)));
  }
  textureStore(result, id.xy, colour);
}
