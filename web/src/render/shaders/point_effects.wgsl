// From a point cloud's HDR image to the picture: dust, globes, trails, bloom and tone mapping. It follows points.wgsl.

var source: texture_2d<f32>;
var other: texture_2d<f32>;
var image: texture_storage_2d<rgba8unorm, write>;
var<storage, read_write> metered: array<array<f32, 3>>;

fn cloud_bands(height: f32) -> f32 {
  return 0.5 * sin(9 * height + 1) + 0.3 * sin(23 * height) + 0.2 * sin(57 * height + 2);
}

fn ring_transmission(radius: f32, normal: vec3f, to_light: vec3f) -> f32 {
  if !(normal.z * to_light.z < 0) {
    return 1;
  }
  let crossing = radius * length(normal - to_light * (normal.z / to_light.z));
  let across = saturate((crossing - view.ring.x) / max(view.ring.y - view.ring.x, 1e-20));
  return 1 - saturate(30 * across * (1 - across)) * (0.8 + 0.2 * cloud_bands(across));
}

fn shade_globe(k: i32, normal: vec3f, facing: f32) -> vec3f {
  let properties = view.globe_properties[k];
  let colour = view.globe_colours[k] * (1 + properties.z * cloud_bands(normal.z) * vec3f(0.5, 0.65, 0.9));
  if properties.y > 0 {
    return colour * (properties.y * (0.3 + 0.7 * facing));
  }
  let to_light = normalize(view.light - view.light_is_near * view.globe_centres[k]);
  let unshadowed = select(ring_transmission(properties.x, normal, to_light),
                          sunlight(view.globe_centres[k] + normal * properties.x), k > 0);
  let lit = max(dot(normal, to_light), 0);
  return colour * (lit * sqrt(lit) * unshadowed + select(0.004, 0.12, view.light_is_near != 0));
}

fn globes_at(pixel: vec2f) -> vec3f {
  let ray = normalize((view.rays * vec4f(pixel, 1, 0)).xyz);
  var colour = vec3f();
  var covered = 0.0;
  var nearest = 3e38;
  for (var k = 0; k < i32(view.globes); k++) {
    let radius = view.globe_properties[k].x;
    let along = dot(view.globe_centres[k] - view.eye, ray);
    let miss = (view.eye + ray * along - view.globe_centres[k]) / radius;
    let coverage = min((1 - length(miss)) * radius / (along * length(view.rays[1].xyz)) + 0.5, 1);
    if along > 0 && coverage > 0 {
      let facing = sqrt(max(1 - dot(miss, miss), 0));
      let surface = shade_globe(k, miss - ray * facing, facing);
      colour = select(colour + surface * (coverage * (1 - covered)), mix(colour, surface, coverage), along < nearest);
      covered = mix(covered, 1, coverage);
      nearest = min(nearest, along);
    }
  }
  return colour;
}

fn blurred_optical_depth(uv: vec2f) -> f32 {
  const weights = vec4f(1, 3, 3, 1) / 8;
  let spacing = 0.55 * view.dust_blur / view.viewport;
  var sum = 0.0;
  for (var k = 0; k < 16; k++) {
    let offset = vec2f(vec2(k % 4, k / 4)) - 1.5;
    sum += weights[k % 4] * weights[k / 4] * textureSampleLevel(source, linear, uv + offset * spacing, 0).a;
  }
  return sum;
}

@compute @workgroup_size(16, 8)
fn composite(@builtin(global_invocation_id) id: vec3u) {
  if any(id.xy >= textureDimensions(result)) {
    return;
  }
  let here = textureLoad(source, id.xy, 0);
  var optical_depth = here.a;
  if view.dust_blur > 1 && view.dust > 0 && any(here.rgb != vec3f()) {
    optical_depth = blurred_optical_depth(centre_of(id.xy, textureDimensions(result)));
  }
  let t = optical_depth * vec3f(0.7, 1, 1.4);
  let colour = here.rgb * (0.06 + 0.94 / (1 + t + 0.5 * t * t));
  textureStore(result, id.xy, vec4f(colour + globes_at(vec2f(id.xy) + 0.5) / (1 + 12 * colour.g), 0));
}

@compute @workgroup_size(16, 8)
fn trails(@builtin(global_invocation_id) id: vec3u) {
  if all(id.xy < textureDimensions(result)) {
    textureStore(result, id.xy, max(textureLoad(source, id.xy, 0), view.decay * load_clamped(other, id.xy)));
  }
}

// Sprites that pile up can overflow to infinity.
fn load_clamped(texture: texture_2d<f32>, pixel: vec2u) -> vec4f {
  return min(textureLoad(texture, pixel, 0), vec4f(max_half));
}

fn blurred(pixel: vec2u, tap_offset: f32) -> vec4f {
  let uv = centre_of(pixel, textureDimensions(result));
  let offset = tap_offset / vec2f(textureDimensions(source));
  var sum = vec4f();
  for (var k = 0u; k < 4; k++) {
    sum += 0.25 * min(textureSampleLevel(source, linear, uv + offset * quad_corner(k), 0), vec4f(max_half));
  }
  return sum;
}

@compute @workgroup_size(16, 8)
fn downsample(@builtin(global_invocation_id) id: vec3u) {
  if all(id.xy < textureDimensions(result)) {
    textureStore(result, id.xy, blurred(id.xy, 1));
  }
}

@compute @workgroup_size(16, 8)
fn upsample(@builtin(global_invocation_id) id: vec3u) {
  if all(id.xy < textureDimensions(result)) {
    textureStore(result, id.xy, mix(blurred(id.xy, 0.6), textureLoad(other, id.xy, 0), 0.4));
  }
}

// For Exposure::adapt_to.
@compute @workgroup_size(16, 8)
fn meter(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(source);
  if all(id.xy < size) {
    let colour = textureLoad(source, id.xy, 0);
    metered[id.y * size.x + id.x] = array(colour.r, colour.g, colour.b);
  }
}

fn filmic(colour: vec3f) -> vec3f {
  let peak = max(colour.r, max(colour.g, colour.b));
  let c = (colour + 0.01 * peak) / sqrt((1 + 1.3 * peak) * sqrt(sqrt(1 + 0.6 * peak)));
  return c / sqrt(0.6 + c * c);
}

fn density_colour(amount: f32) -> vec3f {
  let position = 0.62 + 0.1003 * log2(amount + 1e-9);
  return colour_at(view.density_palette, saturate(position)) * saturate(1 + 4 * position);
}

@compute @workgroup_size(16, 8)
fn tone_map(@builtin(global_invocation_id) id: vec3u) {
  if any(id.xy >= textureDimensions(image)) {
    return;
  }
  let uv = centre_of(id.xy, textureDimensions(image));
  let light = view.gain * (load_clamped(source, id.xy).rgb + view.bloom_weight * textureSampleLevel(other, linear, uv, 0).rgb);
  let sky = vec3f(0.0006, 0.0009, 0.0026) * (1 - 1.5 * dot(uv - 0.5, uv - 0.5));
  let colour = select(filmic(light), density_colour(light.g), view.as_density != 0) + sky;
  textureStore(image, id.xy, vec4f(sqrt(colour) + (pixel_noise(vec2f(id.xy)) - 0.5) / 255, 1));
}
