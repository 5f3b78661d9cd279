// The geometry of a tank of water and its solids, in the container's frame. It follows container.wgsl.

// See InstanceRecord.
struct Shape {
  to_local: mat3x4f,
  half_sides: vec3f,
  form: f32,
  inner_radius: f32,
  material: f32,
  voxel: f32,
  thickness: f32,
  nodes: vec3f,
  field_offset: f32,
}

var<storage, read> shapes: array<Shape>;
var<storage, read> distance_fields: array<f32>;

const sphere_form = 0.0;
const pillar_form = 1.0;
const plane_form = 2.0;
const cylinder_form = 5.0;
const mesh_form = 6.0;
const far_away = 1e20;

struct Hit {
  distance: f32,
  normal: vec3f,  // against the ray
  material: i32,
}

fn in_box(position: vec3f) -> vec3f {
  return (position - view.box[0]) / (view.box[1] - view.box[0]);
}

fn largest_of(v: vec3f) -> f32 {
  return max(v.x, max(v.y, v.z));
}

fn smallest_of(v: vec3f) -> f32 {
  return min(v.x, min(v.y, v.z));
}

// Within 6% of sin(2 pi turns).
fn fast_sine(turns: vec2f) -> vec2f {
  let x = 1 - 2 * fract(turns);
  return 4 * x * (1 - abs(x));
}

fn distance_to_solid(k: i32, position: vec3f) -> f32 {
  let away = position - view.solid_centres[k].xyz;
  let size = view.solid_centres[k].w;
  let form = view.solid_kinds[k].x;
  if form <= pillar_form {
    return length(away * vec3f(1, 1, 1 - form)) - size;
  }
  if form == plane_form {
    return dot(away, view.solid_normals[k].xyz);
  }
  return mix(view.solid_normals[k].w, size, away.z * away.z / (away.z * away.z + 0.5 * size * size)) - length(away.xy);
}

// In voxels.
fn distance_in_field(shape: Shape, point: vec3f) -> f32 {
  let place = point + 0.5 * (shape.nodes - 1);
  let inside = clamp(place, vec3f(), shape.nodes - 1);
  let node = floor(min(inside, shape.nodes - 2));
  let strides = vec3u(1, u32(shape.nodes.x), u32(shape.nodes.x * shape.nodes.y));
  var sum = length(place - inside);
  for (var k = 0u; k < 8; k++) {
    let corner = vec3(k, k >> 1, k >> 2) & vec3(1);
    let shares = abs(vec3f(1 - corner) - (inside - node));
    sum += shares.x * shares.y * shares.z * distance_fields[u32(shape.field_offset) + dot(vec3u(node) + corner, strides)];
  }
  return sum;
}

// `point` is along the shape's own axes.
fn distance_to_shape(shape: Shape, point: vec3f) -> f32 {
  if shape.form == sphere_form {
    return length(point) - shape.half_sides.x;
  }
  if shape.form == mesh_form {
    return shape.voxel * distance_in_field(shape, point / shape.voxel);
  }
  var beyond = abs(point) - shape.half_sides;
  if shape.form == cylinder_form {
    let radial = length(point.xy);
    beyond = vec3f(radial - shape.half_sides.x, select(-1e9, shape.inner_radius - radial, shape.inner_radius > 0), beyond.z);
  }
  return length(max(beyond, vec3f())) + min(largest_of(beyond), 0);
}

// The fraction of a filter that is outside the solids. It may reach right through a thin shape.
fn fraction_outside(position: vec3f, reach: f32) -> f32 {
  var open = 1.0;
  for (var k = 0; k < i32(view.solid_count); k++) {
    open *= smoothstep(-reach, reach, distance_to_solid(k, position));
  }
  for (var k = 0; k < i32(view.instance_count); k++) {
    let point = vec4f(position, 1) * shapes[k].to_local;
    if all(abs(point) <= shapes[k].half_sides + reach) {
      let gap = distance_to_shape(shapes[k], point);
      open *= 1 + smoothstep(-reach, reach, gap) - smoothstep(-reach, reach, gap + shapes[k].thickness);
    }
  }
  return open;
}

// The distances at which a ray enters and leaves the slab between a box's faces, for each axis.
fn intersect_slabs(from_centre: vec3f, direction: vec3f, half_sides: vec3f) -> mat2x3f {
  let inverse = 1 / (direction + 1e-12);
  return mat2x3f(-from_centre * inverse - abs(inverse) * half_sides, -from_centre * inverse + abs(inverse) * half_sides);
}

fn intersect_tank(origin: vec3f, direction: vec3f) -> mat2x3f {
  return intersect_slabs(origin - 0.5 * (view.box[0] + view.box[1]), direction, 0.5 * (view.box[1] - view.box[0]));
}

// Of the face that a ray crosses at `distance`, which is one of `crossings`.
fn face_normal(direction: vec3f, crossings: vec3f, distance: f32) -> vec3f {
  let upright = select(vec3f(1, 0, 0), vec3f(0, 1, 0), crossings.y == distance);
  return -sign(direction) * select(upright, vec3f(0, 0, 1), crossings.z == distance);
}

// Only the box's floor has a material.
fn box_exit(origin: vec3f, direction: vec3f) -> Hit {
  let far = intersect_tank(origin, direction)[1];
  let normal = face_normal(direction, far, smallest_of(far));
  return Hit(max(smallest_of(far), 0), normal, select(no_material, tiles, normal.z > 0));
}

fn trace_analytic(k: i32, origin: vec3f, direction: vec3f) -> Hit {
  let form = view.solid_kinds[k].x;
  let size = view.solid_centres[k].w;
  var hit = Hit(far_away, view.solid_normals[k].xyz, i32(view.solid_kinds[k].y));
  if form == plane_form && dot(direction, hit.normal) < 0 {
    hit.distance = max(-distance_to_solid(k, origin) / dot(direction, hit.normal), 0);
  } else if form < plane_form {
    let heading = direction * vec3f(1, 1, 1 - form);
    let away = (origin - view.solid_centres[k].xyz) * vec3f(1, 1, 1 - form);
    let b = dot(away, heading);
    let discriminant = b * b - dot(heading, heading) * (dot(away, away) - size * size);
    if discriminant > 0 && b < 0 {
      hit.distance = max((-b - sqrt(discriminant)) / dot(heading, heading), 0);
      hit.normal = (away + heading * hit.distance) / size;
    }
  }
  return hit;
}

// By sphere tracing, within its bounding box.
fn trace_shape(shape: Shape, origin: vec3f, direction: vec3f, limit: f32) -> Hit {
  let tolerance = 5e-4 * view.width;
  let start = vec4f(origin, 1) * shape.to_local;
  let heading = vec4f(direction, 0) * shape.to_local;
  let slabs = intersect_slabs(start, heading, shape.half_sides);
  var along = max(largest_of(slabs[0]), 0);
  for (var k = 0; k < 48 && along < min(smallest_of(slabs[1]), limit); k++) {
    let gap = distance_to_shape(shape, start + along * heading);
    if gap < tolerance {
      // The gradient, from the corners of a tetrahedron.
      var gradient = -1e-9 * view.width * heading;
      for (var tap = 0; tap < 4; tap++) {
        let corner = 2 * vec3f(vec3(tap & 1, tap >> 1, (tap ^ (tap >> 1)) & 1)) - 1;
        gradient += corner * distance_to_shape(shape, start + along * heading + 4 * tolerance * corner);
      }
      return Hit(along, normalize((shape.to_local * (gradient / view.width)).xyz), i32(shape.material));
    }
    along += gap + 0.25 * f32(k) * tolerance;
  }
  return Hit(far_away, vec3f(), no_material);
}

// The first solid or face of the box that a ray from inside hits.
fn trace_solids(origin: vec3f, direction: vec3f) -> Hit {
  var nearest = box_exit(origin, direction);
  for (var k = 0; k < i32(view.solid_count); k++) {
    let hit = trace_analytic(k, origin, direction);
    if hit.distance < nearest.distance {
      nearest = hit;
    }
  }
  for (var k = 0; k < i32(view.instance_count); k++) {
    let hit = trace_shape(shapes[k], origin, direction, nearest.distance);
    if hit.distance < nearest.distance {
      nearest = hit;
    }
  }
  return nearest;
}

// The fraction of the sunlight that the shapes let through, by bilinear percentage-closer filtering.
fn shape_shadow(position: vec3f) -> f32 {
  let place = (view.sun_projection * vec4f(to_world(position), 1)).xyz * 0.5 + 0.5;
  let size = vec2f(textureDimensions(shadow_map));
  let texel = clamp(place.xy * size - 0.5, vec2f(), size - 2);
  var lit = 0.0;
  for (var k = 0u; k < 4; k++) {
    let corner = vec2u(k & 1, k >> 1);
    let shares = abs(vec2f(1 - corner) - fract(texel));
    lit += shares.x * shares.y * step(min(place.z, 1), textureLoad(shadow_map, vec2u(texel) + corner, 0));
  }
  return lit;
}
