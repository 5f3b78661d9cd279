#version 330 core

uniform sampler2D image;
uniform float reach;  // in the image's texels

in vec2 uv;
out vec4 colour;

// Four bilinear samples average up to sixteen texels.
void main() {
  vec2 d = reach / vec2(textureSize(image, 0));
  colour = 0.25 * (textureLod(image, uv + d, 0.0) + textureLod(image, uv - d, 0.0) +
                   textureLod(image, uv + vec2(d.x, -d.y), 0.0) + textureLod(image, uv + vec2(-d.x, d.y), 0.0));
}
