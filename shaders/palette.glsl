uniform vec3 palette[4];

vec3 palette_colour(float shade) {
  float place = shade * 3.0;
  return mix(mix(mix(palette[0], palette[1], min(place, 1.0)), palette[2], clamp(place - 1.0, 0.0, 1.0)), palette[3],
             max(place - 2.0, 0.0));
}
