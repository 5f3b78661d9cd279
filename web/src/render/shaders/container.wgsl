// What spheres and water share: the uniforms of ContainerView, the scenery, and anti-aliasing. Colour targets hold the
// square roots of linear colours.

struct View {
  view_projection: mat4x4f,
  inverse_view_projection: mat4x4f,
  sun_projection: mat4x4f,
  container_transform: mat4x4f,
  camera_axes: array<vec3f, 3>,  // right, up and back
  box: array<vec3f, 2>,
  palette: array<vec3f, 4>,
  solid_centres: array<vec4f, 5>,  // w: the radius
  solid_normals: array<vec4f, 5>,  // w: the neck
  solid_kinds: array<vec4f, 5>,  // the form and the material
  eye: vec3f,
  sun: vec3f,
  background: vec3f,
  local_eye: vec3f,
  local_sun: vec3f,
  absorption: vec3f,
  voxels: vec3f,
  viewport: vec2f,
  depth_mapping: vec2f,
  pixels_per_unit: f32,
  extent: f32,
  width: f32,
  radius: f32,
  sphere_radius: f32,
  shadow_strength: f32,
  shadow_stride: f32,
  floor_level: f32,
  seconds: f32,
  solid_count: f32,
  instance_count: f32,
  has_shapes: f32,
  has_panes: f32,
  particle_volume: f32,  // in voxels
}

var<uniform> view: View;
var<storage, read> vertices: array<vec4f>;
var<storage, read> scenery: array<array<f32, 7>>;  // see SceneryGeometry::Vertex
var<storage, read> placements: array<mat4x4f>;
var source: texture_2d<f32>;
var scene_depth: texture_depth_2d;
var shadow_map: texture_depth_2d;
var image: texture_storage_2d<rgba8unorm, write>;
var result: texture_storage_2d<rgba16float, write>;

const no_material = 0;
const frame = 1;
const metal = 2;
const sand = 3;
const tiles = 6;
const timber = 8;

fn albedo_of(material: i32) -> vec3f {
  return array(vec3f(0.045, 0.05, 0.062), vec3f(0.11, 0.22, 0.225), vec3f(0.56, 0.57, 0.6), vec3f(0.68, 0.56, 0.39),
               vec3f(0.2, 0.09, 0.04), vec3f(0.9, 0.16, 0.03), vec3f(0.42, 0.52, 0.56), vec3f(0.045, 0.05, 0.062),
               vec3f(0.5, 0.24, 0.085), vec3f(0.62, 0.57, 0.49))[material];
}

fn to_world(position: vec3f) -> vec3f {
  return (view.container_transform * vec4f(position, 1)).xyz;
}

fn container_rotation() -> mat3x3f {
  return mat3x3f(view.container_transform[0].xyz, view.container_transform[1].xyz, view.container_transform[2].xyz);
}

fn to_depth_buffer(depth: f32) -> f32 {
  return view.depth_mapping.x + view.depth_mapping.y / depth;
}

fn depth_at(pixel: vec2i) -> f32 {
  let stored = textureLoad(scene_depth, clamp(pixel, vec2i(), vec2i(view.viewport) - 1), 0);
  return view.depth_mapping.y / (stored - view.depth_mapping.x);
}

// Scaled to unit depth.
fn ray_through(uv: vec2f) -> vec3f {
  let near = view.inverse_view_projection * vec4f(uv * 2 - 1, 0.9, 1);
  let ray = near.xyz / near.w - view.eye;
  return ray / -dot(ray, view.camera_axes[2]);
}

// Point k of a golden-angle spiral in the unit disc.
fn spiral_tap(k: i32, taps: i32, rotation: f32) -> vec2f {
  let angle = 2.39996 * f32(k) + rotation;
  return sqrt((f32(k) + 0.5) / f32(taps)) * vec2f(cos(angle), sin(angle));
}

// Alpha is the fraction of the light that a shadow would remove.
fn lighting(albedo: vec3f, normal: vec3f, to_eye: vec3f, gloss: f32) -> vec4f {
  let direct = 0.8 * max(dot(normal, view.sun), 0);
  let ambient = mix(vec3f(0.16, 0.14, 0.14), vec3f(0.34, 0.38, 0.48), 0.5 + 0.5 * normal.z) + 0.12 * max(dot(normal, to_eye), 0);
  let specular = gloss * pow(max(dot(normal, normalize(view.sun + to_eye)), 1e-3), 32);
  let colour = albedo * (ambient + direct * vec3f(1, 0.94, 0.84)) + specular;
  return vec4f(sqrt(colour), (direct + specular) / (direct + specular + ambient.g));
}

struct Surface {
  @builtin(position) clip: vec4f,
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) @interpolate(flat) material: i32,
}

fn place_vertex(vertex: u32, transform: mat4x4f, projection: mat4x4f) -> Surface {
  let own = scenery[vertex];
  let position = transform * vec4f(own[0], own[1], own[2], 1);
  let normal = normalize((transform * vec4f(own[3], own[4], own[5], 0)).xyz);
  return Surface(to_webgpu_clip(projection * position), position.xyz, normal, i32(own[6]));
}

@vertex
fn scenery_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Surface {
  return place_vertex(vertex, view.container_transform * placements[instance], view.view_projection);
}

@vertex
fn scenery_shadow_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Surface {
  return place_vertex(vertex, view.container_transform * placements[instance], view.sun_projection);
}

@fragment
fn glass_fragment(in: Surface) -> @location(0) vec4f {
  let to_eye = normalize(view.eye - in.position);
  let facing = normalize(in.normal) * select(1.0, -1.0, dot(in.normal, to_eye) < 0);
  let lit = lighting(vec3f(0.16), facing, to_eye, 1).r;
  let grazing = 1 - dot(facing, to_eye);
  return vec4f(mix(vec3f(0.6, 0.72, 0.9), vec3f(1), lit),
               0.02 + 0.45 * grazing * grazing * grazing * grazing + 0.5 * max(lit - 0.45, 0));
}

fn sample_beside(uv: vec2f, pixels: vec2f) -> vec3f {
  return textureSampleLevel(source, linear, uv + pixels / view.viewport, 0).rgb;
}

// In the manner of FXAA, it blurs along edges and not across them.
@compute @workgroup_size(16, 8)
fn anti_alias(@builtin(global_invocation_id) id: vec3u) {
  if any(id.xy >= textureDimensions(image)) {
    return;
  }
  let uv = centre_of(id.xy, textureDimensions(image));
  var gradient = vec2f();
  for (var k = 0u; k < 4; k++) {
    gradient += quad_corner(k) * dot(sample_beside(uv, 0.5 * quad_corner(k)), vec3f(0.3, 0.55, 0.15));
  }
  let along = vec2f(-gradient.y, gradient.x) / (length(gradient) + 1e-4);
  let blurred = 0.25 * (sample_beside(uv, 0.4 * along) + sample_beside(uv, -0.4 * along) +
                        sample_beside(uv, 1.1 * along) + sample_beside(uv, -1.1 * along));
  textureStore(image, id.xy, vec4f(mix(sample_beside(uv, vec2f()), blurred, smoothstep(0.02, 0.1, length(gradient))), 1));
}
