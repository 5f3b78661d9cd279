// Of a record whose tone is negative: see own_tone.
vec3 own_colour(float tone) {
  uint rgb = uint(-1.0 - tone);
  return pow(vec3(uvec3(rgb >> 16, rgb >> 8, rgb) & 255u) / 255.0, vec3(2.2));
}
