#extension GL_ARB_conservative_depth : enable
#ifdef GL_ARB_conservative_depth
layout(depth_greater) out float gl_FragDepth;
#endif

#include "studio.glsl"

flat in vec3 spot;
flat in vec3 ball;

// The normal along the eye's axes, and the depth.
vec4 hit_sphere() {
  vec2 across = (gl_FragCoord.xy - spot.xy) * spot.z;
  float rest = 1.0 - dot(across, across);
  if (rest < 0.0) discard;
  float bulge = sqrt(rest);
  float depth = ball.x - ball.y * bulge;
  gl_FragDepth = to_buffer(depth);
  return vec4(across, bulge, depth);
}
