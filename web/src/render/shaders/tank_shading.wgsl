// The light on a tank, its solids and the backdrop, as linear colours. It follows water_volume.wgsl.

var light_map: texture_2d<f32>;

const sunlight = vec3f(1.05, 0.99, 0.9);
const skylight = vec3f(0.3, 0.36, 0.44);

fn light_at(position: vec3f) -> vec4f {
  return textureSampleLevel(light_map, linear, in_box(position).xy, 0);
}

fn hash(cell: vec2f) -> f32 {
  var mixed = fract(cell * vec2f(0.1031, 0.1137));
  mixed += dot(mixed, mixed.yx + 33.33);
  return fract((mixed.x + mixed.y) * mixed.x);
}

fn wavy_noise(place: vec2f) -> f32 {
  let waves = fast_sine(0.37 * place + 0.3 * fast_sine(mat2x2f(0.13, 0.23, -0.19, 0.11) * place));
  return 0.5 + 0.25 * (waves.x + waves.y);
}

fn transmittance(distance: f32) -> vec3f {
  let x = view.absorption * distance;
  return 1 / (1 + x * (1 + x * (0.48 + 0.235 * x)));
}

fn fresnel(cosine: f32, f0: f32) -> f32 {
  let grazing = 1 - saturate(cosine);
  return mix(f0, 1, grazing * grazing * grazing * grazing * grazing);
}

// At a point in world space.
fn floor_spotlight(point: vec2f) -> vec3f {
  let from_centre = (point - 0.5 * (view.box[0].xy + view.box[1].xy)) / view.extent + 0.45 * view.camera_axes[2].xy;
  let glow = 1 / (1 + 0.36 * dot(from_centre, from_centre));
  return vec3f(0.25, 0.3, 0.36) * glow * glow * glow;
}

// In world space.
fn floor_point(origin: vec3f, direction: vec3f) -> vec3f {
  let start = to_world(origin);
  let heading = container_rotation() * direction;
  let meets = heading.z < -1e-3 && start.z > view.floor_level;
  return start + heading * select(1e3 * view.extent, (view.floor_level - start.z) / heading.z, meets);
}

// With the tank's shadow, which has the water's colour.
fn backdrop(origin: vec3f, direction: vec3f) -> vec3f {
  let point = floor_point(origin, direction);
  let half_sides = 0.5 * (view.box[1] - view.box[0]);
  let centre = view.box[0] + half_sides;
  let local = (point - centre) * container_rotation();
  let contact = smoothstep(-0.25, 0.45, length(max(abs(local) - half_sides, vec3f())) / view.width);
  let crossing = local + view.local_sun * (0.2 * view.width - half_sides.z - local.z) / max(view.local_sun.z, 0.2);
  let shaded = 1 - smoothstep(-0.15, 0.25, length(max(abs(crossing.xy) - half_sides.xy, vec2f())) / view.width);
  let passed = 0.7 * transmittance(1.5 * light_at(crossing + centre).w);
  return view.background * view.background + floor_spotlight(point.xy) * contact * mix(vec3f(1), 0.3 + 0.7 * passed, shaded);
}

// A ceiling with rows of lamps, and the sun.
fn sky(direction: vec3f) -> vec3f {
  let d = container_rotation() * direction;
  let ceiling = mat2x2f(0.94, 0.34, -0.34, 0.94) * d.xy / (abs(d.z) + 0.35);
  let cell = fract(ceiling * vec2f(0.9, 2.1) + vec2f(0.3, 0.32));
  let glow = cell.y * cell.y * cell.y;
  let lamp = smoothstep(0.06, 0.2, abs(cell.x - 0.5)) * glow * (0.16 + 0.84 * glow * glow) * min(25 - 25 * cell.y, 1) *
             smoothstep(0.1, 0.25, d.z);
  return vec3f(0.08, 0.11, 0.15) + vec3f(0.5, 0.66, 0.88) * smoothstep(-0.05, 0.5, d.z) + vec3f(4.6, 5.3, 6) * lamp +
         40 * sunlight * smoothstep(0.995, 0.999, dot(d, view.sun));
}

fn illumination(normal: vec3f, sunlit: f32) -> vec3f {
  return skylight * (0.75 + 0.25 * normal.z + 0.45 * max(normal.x, 0)) * (0.75 + 0.25 * min(sunlit, 1)) +
         sunlight * sunlit * max(dot(normal, view.local_sun), 0);
}

// Tiles or sand. `pixel` is the size of a pixel there.
fn shade_bed(material: i32, position: vec3f, normal: vec3f, pixel: f32) -> vec3f {
  let place = (position - view.box[0]) / view.width;
  let is_top = normal.z > 0.5;
  let light = select(vec4f(0, 0, 1, 0), light_at(position), is_top);
  let face = select(vec2f(place.x + place.y, place.z), place.xy, is_top);
  var albedo = albedo_of(material);
  if material == sand {
    let top = mix(vec3f(1), vec3f(0.6, 0.57, 0.54), min(80 * light.w / view.width, 1));
    let side = vec3f(0.5, 0.45, 0.4) * (0.85 + 0.3 * wavy_noise(face * vec2f(1.5, 22)));
    albedo *= (0.8 + 0.3 * hash(floor(300 * face))) * select(side, top, is_top);
  } else {
    let to_joint = 0.5 - abs(fract(10 * face) - 0.5);
    let sharpness = 1 / (0.04 + 10 * pixel / view.width);
    albedo *= 1 - min(0.05 * sharpness, 0.55) * max(1 - min(to_joint.x, to_joint.y) * sharpness, 0);
  }
  return albedo * illumination(normal, light.z) * transmittance(0.8 * light.w);
}

// `submerged` is 1 if it is seen through water.
fn shade_solid(material: i32, position: vec3f, normal: vec3f, pixel: f32, submerged: f32) -> vec3f {
  if material == sand || material == tiles {
    return shade_bed(material, position, normal, pixel);
  }
  // Sunlight reaches an upright surface from the side.
  let light = light_at(position + 0.5 * (0.3 * view.width + view.box[0].z - position.z) * view.local_sun + 0.03 * view.width * normal);
  var albedo = albedo_of(material);
  if material == metal {
    albedo *= (0.7 + 0.3 * in_box(position).z) * (0.9 + 0.3 * fast_sine(0.9 * normal.xx).x);
  } else if material == frame {
    albedo *= 0.4 + 0.6 * max(normal.z, 0) + 0.9 * wavy_noise((0.9 * position.xy + position.z) / view.width);
  }
  var sunlit = mix(1, light.z, 0.6 * submerged);
  if view.has_shapes != 0 {
    sunlit *= shape_shadow(position + normal * (6 * view.extent / f32(textureDimensions(shadow_map).x)));
  }
  return albedo * illumination(normal, sunlit) * transmittance(0.4 * submerged * light.w);
}

fn shade_dry_solid(material: i32, position: vec3f, normal: vec3f, direction: vec3f, pixel: f32) -> vec3f {
  let polish = select(select(0.4, 0.1, material >= timber), 0, material == sand);
  let gloss = polish * fresnel(-dot(direction, normal), 0.06);
  return shade_solid(material, position, normal, pixel, 0) + gloss * min(sky(reflect(direction, normal)), vec3f(3));
}

fn deep_colour() -> vec3f {
  return 0.36 * view.palette[0] + 0.1 * view.palette[1];
}

// Thin foam is lace-like.
fn foam_cover(foam: f32, position: vec3f) -> f32 {
  let place = (position.xy + vec2f(0.6, 0.8) * position.z) / view.width;
  let lace = 0.6 * abs(2 * wavy_noise(place * 24) - 1) + 0.4 * wavy_noise(place * 85);
  return smoothstep(0, 0.7, 1.5 * sqrt(foam) - 0.3 - 1.2 * lace);
}
