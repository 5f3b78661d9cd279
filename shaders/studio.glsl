// The camera and the light under which matter is drawn. Pictures hold the square roots of colours.

uniform mat4 view_projection;
uniform mat4 unprojection;
uniform mat4 sun_projection;
uniform mat4 placement;  // of the container
uniform vec2 viewport;
uniform float pixels_per_length;  // at unit depth
uniform vec2 depth_mapping;
uniform vec3 eye;
uniform vec3 eye_axes[3];  // right, up and back
uniform vec3 sun;
uniform vec3 backdrop;
uniform float brightness;
uniform vec3 box[2];
uniform float extent;  // about half the box's diagonal
uniform float radius;

float to_buffer(float depth) {
  return depth_mapping.x + depth_mapping.y / depth;
}

float from_buffer(float stored) {
  return depth_mapping.y / (stored - depth_mapping.x);
}

// From the eye through a point of the picture, to unit depth.
vec3 ray_through(vec2 uv) {
  vec4 near = unprojection * vec4(uv * 2.0 - 1.0, 0.9, 1.0);
  vec3 ray = near.xyz / near.w - eye;
  return ray / -dot(ray, eye_axes[2]);
}

// The alpha is the share of the light that a shadow would take.
vec4 lit(vec3 albedo, vec3 normal, vec3 to_eye, float gloss) {
  float direct = 0.8 * max(dot(normal, sun), 0.0);
  vec3 sky = mix(vec3(0.16, 0.14, 0.14), vec3(0.34, 0.38, 0.48), 0.5 + 0.5 * normal.z) + 0.12 * max(dot(normal, to_eye), 0.0);
  float glint = max(dot(normal, normalize(sun + to_eye)), 0.0);
  glint *= glint;
  glint *= glint;
  glint *= glint;
  glint *= glint;
  glint *= gloss * glint;
  vec3 colour = albedo * (sky + direct * vec3(1.0, 0.94, 0.84)) + glint;
  return vec4(sqrt(brightness * colour), (direct + glint) / (direct + glint + sky.g));
}
