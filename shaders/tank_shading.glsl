// The light on a tank of water, its solids and the studio around it. Positions and directions are in the container's
// frame, and colours are linear.

#include "palette.glsl"
#include "tank.glsl"

uniform sampler2D light_map;  // see water_light.glsl
uniform float floor_level;
uniform vec3 absorption;  // per unit length

const float water_index = 1.333;
const float surface_density = 0.36;
const vec3 sunlight = vec3(1.05, 0.99, 0.9);
const vec3 skylight = vec3(0.3, 0.36, 0.44);

vec4 light_at(vec3 position) {
  return textureLod(light_map, in_box(position).xy, 0.0);
}

float hash(vec2 cell) {
  vec2 mixed = fract(cell * vec2(0.1031, 0.1137));
  mixed += dot(mixed, mixed.yx + 33.33);
  return fract((mixed.x + mixed.y) * mixed.x);
}

float value_noise(vec2 place) {
  vec2 cell = floor(place);
  vec2 t = smoothstep(0.0, 1.0, place - cell);
  return mix(mix(hash(cell), hash(cell + vec2(1, 0)), t.x), mix(hash(cell + vec2(0, 1)), hash(cell + 1.0), t.x), t.y);
}

// Schlick's approximation.
float fresnel(float cosine, float head_on) {
  float grazing = 1.0 - clamp(cosine, 0.0, 1.0);
  float squared = grazing * grazing;
  return mix(head_on, 1.0, squared * squared * grazing);
}

// A pool of light on the studio's floor, at a point in world space.
vec3 pool_of_light(vec2 point) {
  vec2 from_centre = (point - 0.5 * (box[0].xy + box[1].xy)) / extent;
  float glow = 1.0 / (1.0 + 0.42 * dot(from_centre, from_centre));
  return vec3(0.2, 0.225, 0.265) * glow * glow * glow;
}

// Where a ray meets the studio's floor, in world space.
vec3 floor_point(vec3 origin, vec3 direction) {
  vec3 from = (container_transform * vec4(origin, 1.0)).xyz;
  vec3 heading = mat3(container_transform) * direction;
  return from + heading * (heading.z < -1e-3 && from.z > floor_level ? (floor_level - from.z) / heading.z : 1e3 * extent);
}

// The studio behind the tank, with the tank's shadow. Light that has passed through the water has its colour.
vec3 studio(vec3 origin, vec3 direction) {
  vec3 point = floor_point(origin, direction);
  vec3 half_sides = 0.5 * (box[1] - box[0]);
  vec3 centre = box[0] + half_sides;
  vec3 local = (point - centre) * mat3(container_transform);
  float contact = smoothstep(-0.25, 0.45, length(max(abs(local) - half_sides, 0.0)) / width);
  vec3 crossing = local + local_sun * (0.2 * width - half_sides.z - local.z) / max(local_sun.z, 0.2);
  float shaded = 1.0 - smoothstep(-0.15, 0.25, length(max(abs(crossing.xy) - half_sides.xy, 0.0)) / width);
  vec3 passed = 0.7 * exp(-absorption * 1.5 * light_at(crossing + centre).w);
  return background * background + pool_of_light(point.xy) * contact * mix(vec3(1.0), 0.3 + 0.7 * passed, shaded);
}

// What glossy surfaces reflect from above: the ceiling, a row of windows behind the tank, and the sun.
vec3 sky(vec3 direction) {
  vec3 d = mat3(container_transform) * direction;
  float band = smoothstep(0.3, 0.42, d.z) * (1.0 - smoothstep(0.62, 0.8, d.z));
  float windows = smoothstep(0.03, 0.14, abs(fract(d.x * 1.6 + 0.2) - 0.5)) * smoothstep(-0.6, 0.3, d.y);
  return vec3(0.03, 0.04, 0.06) + vec3(0.5, 0.62, 0.8) * smoothstep(-0.05, 0.5, d.z) +
         vec3(4.2, 4.5, 4.8) * band * windows + 30.0 * sunlight * smoothstep(0.985, 0.995, dot(d, sun));
}

// A solid's colour. `pixel` is the size of a pixel there, and `submerged` is 1 if it is seen through water.
vec3 shade_solid(int material, vec3 position, vec3 normal, float pixel, float submerged) {
  vec3 albedo = albedo_of(material);
  bool is_bed = (material == sand || material == tiles) && normal.z > 0.5;
  // Sunlight reaches an upright surface from the side.
  vec4 light = light_at(position + (is_bed ? 0.0 : 0.3 * width + box[0].z - position.z) * 0.5 * local_sun + 0.03 * width * normal);
  float depth = light.w * (is_bed ? 1.0 : 0.5 * submerged);
  float sunlit = is_bed ? light.z : mix(1.0, light.z, 0.6 * submerged);
  vec3 place = (position - box[0]) / width;
  if (material == tiles) {
    vec2 cells = place.xy * 10.0;
    vec2 to_joint = 0.5 - abs(fract(cells) - 0.5);
    float blur = 0.02 + 10.0 * pixel / width;
    float joint = 1.0 - smoothstep(0.0, 0.02 + blur, min(to_joint.x, to_joint.y));
    albedo *= (0.92 + 0.14 * hash(floor(cells))) * (1.0 - min(0.035 / blur, 0.55) * joint);
  } else if (material == sand) {
    vec2 face = is_bed ? place.xy : vec2(place.x + place.y, place.z);
    albedo *= 0.8 + 0.24 * hash(floor(face * 330.0)) + 0.16 * value_noise(face * (is_bed ? vec2(16.0, 7.0) : vec2(2.0, 30.0)));
    albedo *= is_bed ? mix(vec3(1.0), vec3(0.72, 0.67, 0.6), smoothstep(0.0, 0.012, light.w / width)) : vec3(0.6, 0.55, 0.5);
  }
  vec3 ambient = skylight * (0.65 + 0.35 * normal.z) * (0.75 + 0.25 * min(sunlit, 1.0));
  return albedo * (ambient + sunlight * sunlit * max(dot(normal, local_sun), 0.0)) * exp(-absorption * 0.8 * depth);
}

// A solid that is seen through air, with its gloss.
vec3 shade_dry_solid(int material, vec3 position, vec3 normal, vec3 direction, float pixel) {
  float gloss = material == sand ? 0.0 : 0.4 * fresnel(-dot(direction, normal), 0.06);
  return shade_solid(material, position, normal, pixel, 0.0) + gloss * min(sky(reflect(direction, normal)), 3.0);
}

// The light that deep water scatters back.
vec3 deep_colour() {
  return 0.4 * palette[0] + 0.08 * palette[1];
}

vec3 foam_colour(vec3 normal) {
  return palette[3] * (1.35 * skylight + sunlight * (0.45 + 0.4 * dot(normal, local_sun)));
}

// The fraction of the surface that foam covers. Thin foam is lace-like.
float foam_cover(float foam, vec3 position) {
  vec2 place = (position.xy + vec2(0.6, 0.8) * position.z) / width;
  float lace = 0.6 * abs(2.0 * value_noise(place * 24.0) - 1.0) + 0.4 * value_noise(place * 85.0);
  return smoothstep(0.0, 0.45, 1.7 * foam - 0.08 - lace);
}

// Adds ripples that are finer than the particles to a surface that faces upwards.
vec3 rippled(vec3 normal, vec3 position) {
  return normalize(normal - vec3(light_at(position).xy * max(normal.z, 0.0), 0.0));
}

// Compresses the highlights, and encodes the colour for display.
vec3 to_display(vec3 colour) {
  colour *= brightness;
  vec3 squared = colour * colour;
  return sqrt(colour * inversesqrt(sqrt(1.0 + squared * squared)));
}
