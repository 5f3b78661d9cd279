#version 330 core

// Water under software OpenGL: one refracted ray, straight to a solid or a wall.

#include "tank_shading.glsl"

in vec3 position;
in vec3 surface_normal;
in vec4 water;
out vec4 colour;

void main() {
  float pixel = 1.0 / (gl_FragCoord.w * pixels_per_unit);
  bool on_wall = water.w > 0.0;
  vec3 view = normalize(position - local_eye);
  vec3 normal = rippled(surface_normal, position);
  vec3 direction = refract(view, normal, 1.0 / water_index);
  Hit hit = trace_tank(position, direction);
  vec3 end = position + hit.distance * direction;

  // A wall that is met at a shallow angle is a mirror, in which the tiles go on.
  bool leaves = hit.material == no_material && (dot(direction, hit.normal) < -0.66 || direction.z > -0.2);
  if (hit.material == no_material && !leaves) {
    hit = Hit((box[0].z - position.z) / direction.z, vec3(0, 0, 1), tiles);
    end = position + hit.distance * direction;
    end = box[1] - abs(box[1] - box[0] - abs(end - box[0]));
  }
  vec3 light = leaves ? pool_of_light(floor_point(end, direction).xy) + 0.02
                      : shade_solid(hit.material, end, hit.normal, pixel, 1.0);
  light = mix(deep_colour(), light, exp(-absorption * min(hit.distance, water.y + 0.1 * width)));
  light = mix(mix(palette[2], palette[3], 0.6), light, exp(-5.0 * water.z / width));
  if (on_wall) {
    light = mix(palette[2] * 0.5 + 0.45, light, smoothstep(-0.04, 0.09, water.w - surface_density));
  } else {
    vec3 mirrored = reflect(view, normal);
    light = mix(light, sky(vec3(mirrored.xy, abs(mirrored.z))), fresnel(max(-dot(view, normal), 0.15), 0.025));
    light = mix(light, foam_colour(normal), 0.95 * foam_cover(water.x, position));
  }
  colour = vec4(to_display(light), 1.0);
}
