// Blurs along edges and not across them, in the manner of FXAA.

uniform sampler2D picture;

vec3 at(vec2 uv, vec2 pixels) {
  return textureLod(picture, uv + pixels / size, 0.0).rgb;
}

vec4 shade(ivec2 pixel, vec2 uv) {
  const vec3 luma = vec3(0.3, 0.55, 0.15);
  vec3 own = at(uv, vec2(0.0));
  vec4 corners = vec4(dot(at(uv, vec2(-0.5, -0.5)), luma), dot(at(uv, vec2(0.5, -0.5)), luma),
                      dot(at(uv, vec2(-0.5, 0.5)), luma), dot(at(uv, vec2(0.5, 0.5)), luma));
  vec2 slope = vec2(dot(corners, vec4(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4(-1.0, -1.0, 1.0, 1.0)));
  float contrast = length(slope);
  vec2 along = vec2(-slope.y, slope.x) / (contrast + 1e-4);
  vec3 blurred = 0.25 * (at(uv, 0.4 * along) + at(uv, -0.4 * along) + at(uv, 1.1 * along) + at(uv, -1.1 * along));
  return vec4(mix(own, blurred, smoothstep(0.02, 0.1, contrast)), 1.0);
}
