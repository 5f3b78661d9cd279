uniform sampler2D image;
uniform sampler2D own;  // of the result's size
uniform float reach;    // in the image's texels
uniform float own_share;

// Four bilinear samples average up to sixteen texels.
vec4 shade(ivec2 pixel, vec2 uv) {
  vec2 d = reach / vec2(textureSize(image, 0));
  vec4 blurred = 0.25 * (textureLod(image, uv + d, 0.0) + textureLod(image, uv - d, 0.0) +
                         textureLod(image, uv + vec2(d.x, -d.y), 0.0) + textureLod(image, uv + vec2(-d.x, d.y), 0.0));
  return own_share > 0.0 ? mix(blurred, texelFetch(own, pixel, 0), own_share) : blurred;
}
