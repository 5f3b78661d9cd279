// Follows each pixel's ray through the glass and the water, and adds spray. It follows tank_shading.wgsl.

const water_index = 1.333;
const surface_density = 0.36;

struct Path {
  origin: vec3f,
  direction: vec3f,
  in_water: bool,
  light: vec3f,  // gathered so far
  throughput: vec3f,
  bubbles: f32,  // the integral of the foam along the last march
}

var<private> path: Path;

// The solids that the eye sees directly come from this G-buffer.
@fragment
fn g_buffer_fragment(in: Surface) -> @location(0) vec4f {
  return vec4f(in.normal * container_rotation(), f32(in.material));
}

fn fine_at(position: vec3f) -> vec3f {
  return sample_volume(fine_volume, in_box(position));
}

fn has_crossed(water: vec3f) -> bool {
  return (density_of(water) > surface_density) != path.in_water;
}

// The distance to the water's surface, or `limit`. The coarse level tells where long steps are safe.
fn march(limit: f32) -> f32 {
  path.bubbles = 0;
  var near = 0.0;
  var far = min(0.5 * voxel_size(), limit);
  for (var k = 0; k < 1000; k++) {
    let position = path.origin + far * path.direction;
    var water = sample_volume(coarse_volume, in_box(position));
    let is_clear = select((water.x < 0.008), (density_of(water) > 0.85), path.in_water);
    if !is_clear || (path.in_water && water.y > 0.004) {
      water = fine_at(position);
    }
    if !is_clear && has_crossed(water) {
      break;
    }
    path.bubbles += foam_of(water) * (far - near);
    if far == limit {
      return limit;
    }
    near = far;
    far = min(far + select(0.9, 3.0, is_clear) * voxel_size(), limit);
  }
  for (var k = 0; k < 5; k++) {
    let middle = 0.5 * (near + far);
    if has_crossed(fine_at(path.origin + middle * path.direction)) {
      far = middle;
    } else {
      near = middle;
    }
  }
  return 0.5 * (near + far);
}

// The smooth level hides single particles, and the fine one shapes sheets and drops.
fn water_normal(position: vec3f) -> vec3f {
  let place = in_box(position);
  var downhill = vec3f(0, 0, 1e-6);
  for (var k = 0; k < 6; k++) {
    let offset = vec3f(vec3(k / 2) == vec3(0, 1, 2)) * f32(1 - 2 * (k % 2));
    downhill -= offset * (density_of(sample_volume(smooth_volume, place + offset / vec3f(textureDimensions(smooth_volume)))) +
                          0.25 * density_of(sample_volume(fine_volume, place + offset / view.voxels)));
  }
  let normal = normalize(downhill * view.voxels / (view.box[1] - view.box[0]));
  return normalize(normal - vec3f(light_at(position).xy * max(normal.z, 0), 0));
}

fn accumulate(colour: vec3f, opacity: vec3f) {
  path.light += path.throughput * opacity * colour;
  path.throughput *= 1 - opacity;
}

fn surroundings() -> vec3f {
  let below = view.background * view.background + floor_spotlight(floor_point(path.origin, path.direction).xy);
  return select(below, sky(path.direction), (container_rotation() * path.direction).z > 0);
}

fn transmit_glass(normal: vec3f) {
  if view.has_panes == 0 || normal.z != 0 {
    return;
  }
  let place = (path.origin - view.box[0]) / view.width;
  let across = place.x + place.y - 0.45 * place.z + 0.6 * (path.direction.x + path.direction.y);
  let streaks = smoothstep(0.45, 0.6, sin(2.1 * across) * sin(3.3 * across + 1));
  let mirrored = vec3f(0.1, 0.15, 0.17) * (0.7 + (1 + 2.2 * streaks) * in_box(path.origin).z) +
                 floor_spotlight(floor_point(path.origin, reflect(path.direction, normal)).xy);
  accumulate(mirrored, vec3f(fresnel(abs(dot(path.direction, normal)), 0.06)));
  path.throughput *= vec3f(0.95, 0.99, 0.98);
}

// False for total internal reflection.
fn refract_path(normal: vec3f) -> bool {
  let refracted = refract(path.direction, normal, select(1 / water_index, water_index, path.in_water));
  let passes = any(refracted != vec3f());
  path.direction = select(reflect(path.direction, normal), refracted, passes);
  path.in_water = path.in_water != passes;
  return passes;
}

fn scatter_at_surface() {
  let outwards = water_normal(path.origin);
  // Foam floats on a body of water, and a thin sheet stays clear.
  let body = smoothstep(0.1, 0.4, density_of(sample_volume(coarse_volume, in_box(path.origin))));
  let foam_colour = view.palette[3] * (1.35 * skylight + sunlight * (0.45 + 0.4 * dot(outwards, view.local_sun)));
  accumulate(foam_colour, vec3f(mix(0.2, 0.9, body) * foam_cover(foam_of(fine_at(path.origin)), path.origin)));
  var normal = select(outwards, -outwards, path.in_water);
  // The smoothed normal may face away from a grazing ray.
  normal = normalize(normal - path.direction * max(dot(normal, path.direction) + 0.08, 0));
  if !path.in_water {
    let mirrored = reflect(path.direction, normal);
    let hit = trace_solids(path.origin, mirrored);
    let colour = select(albedo_of(hit.material) * illumination(hit.normal, 0.8), sky(vec3f(mirrored.xy, abs(mirrored.z))),
                        hit.material == no_material || hit.material == tiles);
    accumulate(colour, vec3f(fresnel(-dot(path.direction, normal), 0.025)));
  }
  refract_path(normal);
  path.origin += 0.2 * voxel_size() * select(outwards, -outwards, path.in_water);
}

// Shafts of sunlight show in the scattered light.
fn transmit_water(distance: f32) {
  var lit = 0.0;
  for (var k = 0.5; k < 4; k += 1) {
    let position = path.origin + k * 0.25 * min(distance, 0.5 * view.width) * path.direction;
    let height = position.z - view.box[0].z;
    lit += light_at(position - 0.5 * height * view.local_sun).z * (0.6 + 1.8 * min(height / view.width, 0.5));
  }
  accumulate(0.425 * (view.palette[2] + view.palette[3]), vec3f(1 - exp(-3 * path.bubbles / view.width)));
  accumulate(deep_colour() * (0.2 + 0.25 * lit), 1 - transmittance(distance));
}

// Seen through the glass, the meniscus is a thin bright line.
fn enter_box(normal: vec3f, pixel: f32) {
  transmit_glass(normal);
  let water = fine_at(path.origin);
  let excess = density_of(water) - surface_density;
  let from_line = abs(excess) * 2.4 * voxel_size() / (pixel + 0.003 * view.width);
  accumulate(0.5 * view.palette[2] + 0.45, vec3f(0.7 * view.has_panes * max(1 - from_line, 0) * smoothstep(0.5, 0.9, water.z)));
  if excess > 0 {
    refract_path(normal);
  }
}

// Completes the path and returns the distance to the water, or returns -1 if it meets none within `reach`.
fn trace_water(reach: f32, pixel: f32) -> f32 {
  var first = select(-1.0, 0.0, path.in_water);
  for (var bounce = 0; bounce < 5 && path.throughput.b + path.throughput.r > 0.02; bounce++) {
    var hit = box_exit(path.origin, path.direction);
    if first < 0 {
      hit.distance = min(hit.distance, reach);
    } else {
      hit = trace_solids(path.origin, path.direction);
    }
    let distance = march(hit.distance);
    if first < 0 && distance == hit.distance {
      return -1;
    }
    first = select(first, distance, first < 0);
    if path.in_water {
      transmit_water(distance);
    }
    path.origin += distance * path.direction;
    if distance < hit.distance {
      scatter_at_surface();
    } else if hit.material != no_material {
      accumulate(shade_solid(hit.material, path.origin, hit.normal, pixel, f32(path.in_water)), vec3f(1));
    } else if !path.in_water || refract_path(hit.normal) {
      accumulate(surroundings(), vec3f(1));
    }
  }
  accumulate(2 * deep_colour() + 0.1, vec3f(1));
  return max(first, 0);
}

// Alpha is the depth of the first surface, in extents.
@compute @workgroup_size(16, 8)
fn trace(@builtin(global_invocation_id) id: vec3u) {
  if any(id.xy >= textureDimensions(result)) {
    return;
  }
  let ray = ray_through(centre_of(id.xy, textureDimensions(result))) * container_rotation();
  let direction = normalize(ray);
  let solid = textureLoad(source, id.xy, 0);
  let material = i32(solid.a + 0.5);
  var first = select(length(ray) * depth_at(vec2i(id.xy)), 1e4 * view.extent, material == no_material);
  path = Path(view.local_eye, direction, false, vec3f(), vec3f(1), 0);

  let slabs = intersect_tank(view.local_eye, direction);
  let entry = max(largest_of(slabs[0]), 0);
  let exit = smallest_of(slabs[1]);
  var to_water = -1.0;
  if entry < min(exit, first - 0.004 * view.width) {
    let pixel = max(entry, 0.5 * exit) / view.pixels_per_unit;
    path.origin += entry * direction;
    if entry > 0 {
      enter_box(face_normal(direction, slabs[0], entry), pixel);
    } else {
      path.in_water = density_of(fine_at(view.local_eye)) > surface_density;
    }
    to_water = trace_water(first - entry, pixel);
    if to_water >= 0 {
      first = entry + to_water;
    } else if exit < first - 0.004 * view.width {
      path.origin = view.local_eye + exit * direction;
      transmit_glass(face_normal(direction, slabs[1], exit));
    }
  }
  if to_water < 0 {
    // The frame stands for the edges of the panes, so some light passes through it.
    if material != no_material {
      let position = view.local_eye + first * direction;
      accumulate(shade_dry_solid(material, position, normalize(solid.xyz), direction, first / view.pixels_per_unit),
                 vec3f(select(1, 0.55, material == frame)));
    }
    accumulate(backdrop(view.local_eye, direction), vec3f(1));
  }
  let squared = path.light * path.light;
  let colour = sqrt(path.light * inverseSqrt(sqrt(1 + squared * squared))) + (pixel_noise(vec2f(id.xy)) - 0.5) / 255;
  textureStore(result, id.xy, vec4f(colour, first / (length(ray) * view.extent)));
}

// Spray and bubbles are too small for the volume, so each is a sprite.
struct Drop {
  @builtin(position) clip: vec4f,
  @location(0) offset: vec2f,  // in pixels, along the cluster's own axes
  @location(1) radii: vec2f,  // of a drop, and of the cluster of drops that a large particle becomes
  @location(2) depth_and_opacity: vec2f,
}

@vertex
fn spray_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Drop {
  let particle = vertices[index];
  let foam = max(2 * fract(particle.w) - 1, 0);
  let is_spray = particle.w < 128;
  if in_box(particle.xyz).z < -0.1 || (!is_spray && foam < 0.15) {
    return Drop(clipped_away, vec2f(), vec2f(), vec2f());
  }
  let clip = view.view_projection * vec4f(to_world(particle.xyz), 1);
  let scale = view.pixels_per_unit / clip.w;
  let drop_radius = min(0.55 * view.radius, 0.0055 * view.width) * scale;
  let cluster_radius = select(0, min(view.radius, 0.04 * view.width) * scale, view.radius > 0.014 * view.width);
  let radii = vec2f(max(drop_radius, 0.8), cluster_radius);
  let offset = quad_corner(vertex) * (radii.x + radii.y + 0.5);
  let angle = dot(particle.xyz, vec3f(0.3, 0.5, 0.2)) / view.radius;
  // It is drawn as if nearer, because the surface lies outside the particles.
  let depth = max(clip.w - 4 * view.radius, 0.5 * clip.w);
  let opacity = select(0.7 * foam, 0.35 + 0.6 * foam, is_spray) * drop_radius / radii.x;
  return Drop(to_webgpu_clip(clip + vec4f(2 * offset / view.viewport * clip.w, 0, 0)),
              mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)) * offset, radii, vec2f(depth / view.extent, opacity));
}

fn drop_cover(drop: Drop, place: vec2f, size: f32) -> f32 {
  return saturate(size * drop.radii.x + 0.5 - distance(drop.offset, place * drop.radii.y));
}

@fragment
fn spray_fragment(in: Drop) -> @location(0) vec4f {
  if textureLoad(source, vec2i(in.clip.xy), 0).a < in.depth_and_opacity.x {
    discard;
  }
  let covered = max(max(drop_cover(in, vec2f(0.1, 0), 1), drop_cover(in, vec2f(-0.6, 0.7), 0.6)),
                    max(drop_cover(in, vec2f(0.9, 0.35), 0.4), drop_cover(in, vec2f(-0.3, -0.9), 0.5)));
  return vec4f(sqrt(mix(view.palette[2], view.palette[3], 0.8)), in.depth_and_opacity.y * covered);
}
