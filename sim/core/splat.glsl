// Splats a particle into an image of integer sums. It is valid as both GLSL and C++. shaders/points/splat.comp
// includes it after its uniforms, and splat.hpp within a class that has members of the same names. Each also
// defines `visible_part` and `add_to_sum`.

// There is an image of sums for each of the four palette colours, and one for dust. A warp's particles often have one
// colour and nearby pixels, so their atomics then share cache lines.
MOTES_HD void add_to_pixel(float column, float row, uint channel, float amount) {
  if (!(amount >= 1.0F && column >= 0.0F && row >= 0.0F && column < float(width) && row < float(height))) return;
  add_to_sum((channel * height + uint(row)) * width + uint(column), uint(amount));
}

MOTES_HD void add_at(float column, float row, uint channel, float amount, float rounding) {
  if (!bilinear) {
    add_to_pixel(column, row, channel, amount + rounding);
    return;
  }
  Footprint at = footprint_of(column, row);
  float left_amount = amount * (1.0F - at.right_weight);
  float right_amount = amount * at.right_weight;
  add_to_pixel(at.left, at.bottom, channel, left_amount * (1.0F - at.top_weight) + rounding);
  add_to_pixel(at.left + 1.0F, at.bottom, channel, right_amount * (1.0F - at.top_weight) + rounding);
  add_to_pixel(at.left, at.bottom + 1.0F, channel, left_amount * at.top_weight + rounding);
  add_to_pixel(at.left + 1.0F, at.bottom + 1.0F, channel, right_amount * at.top_weight + rounding);
}

// `clip` and `depth` are the point's clip coordinates: xyz and w.
MOTES_HD void splat_particle(uint index, vec3 point, float packed_colour, vec3 clip, float depth) {
  if (!(clip.z > -depth)) return;
  float column = (divide(clip.x, depth) * 0.5F + 0.5F) * float(width);
  float row = (divide(clip.y, depth) * 0.5F + 0.5F) * float(height);
  float perspective_scale = divide(focus_depth, depth);
  float amount = weight * min(perspective_scale * perspective_scale, max_depth_gain);
  amount = visible_part(amount, point, depth);

  // Two values in (0, 1) for stochastic rounding. They depend only on the index, so the image does not flicker.
  uint hash = (index ^ (index >> 16)) * 0x7FEB352DU;
  hash = (hash ^ (hash >> 15)) * 0x846CA68BU;
  float colour_rounding = float(hash >> 24) / 256.0F + 1.0F / 512.0F;
  float rounding = float((hash >> 16) & 255U) / 256.0F + 1.0F / 512.0F;

  if (packed_colour < 0.0F) {
    // With per-particle colours, the palette is red, green and blue.
    for (uint channel = 0U; channel < 3U; ++channel)
      add_at(column, row, channel, amount * unpack_channel(packed_colour, channel), rounding);
    return;
  }
  // Choosing one of the two nearest palette colours at random needs one atomic instead of one per channel.
  uint colour = uint((packed_colour - float(uint(packed_colour))) * 3.0F + colour_rounding);
  add_at(column, row, has_dust && is_dust(packed_colour) ? dust_channel : colour,
         amount * brightness_of(packed_colour), rounding);
}
