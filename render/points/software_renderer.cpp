#include "render/points/software_renderer.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/exponential.hpp>

#include "render/view/camera.hpp"
#include "sim/base/thread_pool.hpp"

namespace motes {
namespace {

constexpr int tile_size = 4;

// Calls `use(vertex, centre, scale, amount)` for each visible particle that absorbs light, or for each that
// emits.
template <class Use>
void for_each_in_view(const DrawParams& params, gl::Size size, const SoftwareRenderer::ReadVertices& read,
                      bool absorbing, const Use& use) {
  const glm::vec2 half = glm::vec2(size.width, size.height) * 0.5F;
  read([&](std::span<const ParticleVertex> vertices) {
    for (const ParticleVertex& vertex : vertices) {
      if (absorbs(params, vertex.packed_colour) != absorbing) continue;
      const glm::vec4 clip = params.view_projection * glm::vec4(position_of(vertex), 1);
      if (!(clip.z > -clip.w && std::abs(clip.x) < clip.w && std::abs(clip.y) < clip.w &&
            std::abs(vertex.packed_colour) >= 1))
        continue;
      const float inverse_depth = 1 / clip.w;
      const float scale = std::min(params.focus_depth * inverse_depth, 2.0F);
      const float amount = params.intensity * scale * scale * visibility(params, position_of(vertex), clip.w);
      if (amount > 0) use(vertex, (glm::vec2(clip) * inverse_depth + 1.0F) * half, scale, amount);
    }
  });
}

std::uint32_t pack(const glm::vec3& levels) {
  const glm::uvec3 bytes(glm::ivec3(levels + 0.5F));
  return bytes.r | bytes.g << 8U | bytes.b << 16U | 0xFF000000U;
}

}  // namespace

struct SoftwareRenderer::ToneMapper {
  const DrawParams& params;
  float gain;
  glm::vec3 black = params.style.high_contrast ? glm::vec3(0) : glm::vec3(0.0005F, 0.0007F, 0.002F);

  // Returns channels from 0 to 255.
  [[nodiscard]] glm::vec3 to_display(glm::vec3 colour) const {
    colour *= gain;
    if (params.density_palette) {
      const glm::vec2 density = shading::density_scale(colour.g);
      colour = colour_at(*params.density_palette, std::min(density.x, 0.999F)) * density.y;
    } else {
      colour = shading::filmic(colour);
    }
    return glm::sqrt(colour * 0.997F + black) * 255.0F;
  }
};

void SoftwareRenderer::resize(gl::Size size) {
  size_ = size;
  gl::Size tiles{(size.width + tile_size - 1) / tile_size, (size.height + tile_size - 1) / tile_size};
  hdr_ = FloatImage({tiles.width * tile_size, tiles.height * tile_size});
  tile_colours_ = FloatImage(tiles);
  touched_.assign(static_cast<std::size_t>(tiles.pixels()), 0);
  image_.assign(hdr_.pixels.size(), 0);
  bloom_.clear();
  for (; bloom_.empty() || tiles.height >= 8; tiles = {(tiles.width + 1) / 2, (tiles.height + 1) / 2})
    bloom_.emplace_back(tiles);
}

void SoftwareRenderer::add(int x, int y, const glm::vec3& colour) {
  if (x < 0 || y < 0 || x >= size_.width || y >= size_.height) return;
  hdr_.at(x, y) += colour;
  touched_[static_cast<std::size_t>(y / tile_size) * bloom_.front().size.width + x / tile_size] = 1;
}

void SoftwareRenderer::add_sprite(glm::vec2 centre, float support, const glm::vec3& peak) {
  const float inverse_square = 1 / (support * support);
  const glm::ivec2 low(centre - support + 0.5F);
  const glm::ivec2 high(centre + support - 0.5F);
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) {
      const glm::vec2 offset = glm::vec2(x, y) + 0.5F - centre;
      const float distance_squared = (offset.x * offset.x + offset.y * offset.y) * inverse_square;
      if (distance_squared < 1) add(x, y, peak * shading::sprite_profile(distance_squared));
    }
  }
}

void SoftwareRenderer::add_point(glm::vec2 centre, const glm::vec3& colour) {
  const auto [left, bottom, right_weight, top_weight] = glsl::footprint_of(centre.x, centre.y);
  const glm::ivec2 first(left, bottom);
  add(first.x, first.y, colour * ((1 - right_weight) * (1 - top_weight)));
  add(first.x + 1, first.y, colour * (right_weight * (1 - top_weight)));
  add(first.x, first.y + 1, colour * ((1 - right_weight) * top_weight));
  add(first.x + 1, first.y + 1, colour * (right_weight * top_weight));
}

void SoftwareRenderer::splat(const DrawParams& params, gl::Size size, const ReadVertices& read) {
  if (size != size_) resize(size);
  if (params.dust > 0) {
    dust_.clear(size, params.dust_blur);
    for_each_in_view(params, size, read, true,
                     [&](const ParticleVertex& vertex, glm::vec2 centre, float /*scale*/, float amount) {
                       dust_.add(centre, amount * params.dust * glsl::brightness_of(vertex.packed_colour));
                     });
  }
  for_each_in_view(params, size, read, false,
                   [&](const ParticleVertex& vertex, glm::vec2 centre, float scale, float amount) {
                     glm::vec3 colour = light_of(params, vertex.packed_colour) * amount;
                     if (params.dust > 0) colour *= shading::dust_transmission(dust_.at(centre));
                     const float support = 3 * params.radius * scale;
                     support > shading::min_support
                         ? add_sprite(centre, support, colour * shading::sprite_peak(support))
                         : add_point(centre, colour);
                   });
  draw_globes(params);
  for (const Highlight& highlight : params.highlights)
    add_sprite(highlight.centre, highlight.support, highlight.peak);
}

void SoftwareRenderer::for_rows(int rows, const std::function<void(int row)>& body) const {
  cpu::for_pieces(threads_, rows, [&](std::int64_t row) {
    body(static_cast<int>(row));
    return true;
  });
}

// Only the tiles that a globe may cover are traced.
void SoftwareRenderer::draw_globes(const DrawParams& params) {
  const Globes& globes = params.globes;
  if (globes.all.empty()) return;
  const std::vector<std::size_t> order = globes.drawing_order();
  const gl::Size tiles = bloom_.front().size;
  for_rows(tiles.height, [&](int row) {
    for (int column = 0; column < tiles.width; ++column) {
      const glm::vec2 corner = glm::vec2(column, row) * float{tile_size};
      const std::uint32_t nearby = globes.within(corner + 0.5F * tile_size, tile_size);
      if (nearby == 0) continue;
      touched_[static_cast<std::size_t>(row) * tiles.width + column] = 1;
      for (int k = 0; k < tile_size * tile_size; ++k) {
        const glm::ivec2 pixel(column * tile_size + k % tile_size, row * tile_size + k / tile_size);
        glm::vec3 colour(0);
        for (const std::size_t index : order) {
          if ((nearby >> index & 1U) == 0) continue;
          const glm::vec4 surface = globes.shade(globes.all[index], glm::vec2(pixel) + 0.5F);
          colour = glm::mix(colour, glm::vec3(surface), surface.a);
        }
        hdr_.at(pixel.x, pixel.y) = shading::in_front_of(hdr_.at(pixel.x, pixel.y), colour);
      }
    }
  });
}

// Downsamples through the pyramid, then upsamples, mixing in each level.
void SoftwareRenderer::compute_bloom(Exposure* exposure) {
  const auto for_each = [](FloatImage& image, const auto& compute) {
    for (int y = 0; y < image.size.height; ++y) {
      for (int x = 0; x < image.size.width; ++x) image.at(x, y) = compute(x, y);
    }
  };
  const auto clamped = [](FloatImage& image, int x, int y) {
    return image.at(std::clamp(x, 0, image.size.width - 1), std::clamp(y, 0, image.size.height - 1));
  };
  for_each(bloom_.front(), [&](int x, int y) {
    glm::vec3 sum(0);
    if (touched_[static_cast<std::size_t>(y) * bloom_.front().size.width + x] == 0) return sum;
    for (int k = 0; k < tile_size * tile_size; ++k)
      sum += hdr_.at(x * tile_size + k % tile_size, y * tile_size + k / tile_size);
    return sum / float{tile_size * tile_size};
  });
  for (std::size_t level = 1; level < bloom_.size(); ++level) {
    for_each(bloom_[level], [&, &fine = bloom_[level - 1]](int x, int y) {
      // The smaller levels can afford a wider, overlapping filter, which keeps the bloom round.
      const int extra = level > 1 ? 1 : 0;
      glm::vec3 sum(0);
      for (int j = -extra; j < 2 + extra; ++j) {
        for (int i = -extra; i < 2 + extra; ++i) sum += clamped(fine, 2 * x + i, 2 * y + j);
      }
      return sum / (level > 1 ? 16.0F : 4.0F);
    });
  }
  if (exposure != nullptr) {
    exposure->adapt_to(std::ranges::find_if(bloom_, [](const FloatImage& image) {
                         return image.size.height <= Exposure::metering_height;
                       })->pixels);
  }
  for (std::size_t level = bloom_.size() - 1; level > 0; --level) {
    // The finest level is left out: it has one value per tile, so the tiles' edges would show.
    const float coarse_weight = level > 1 ? 0.6F : 1.0F;
    for_each(bloom_[level - 1], [&, &coarse = bloom_[level], &fine = bloom_[level - 1]](int x, int y) {
      const int other_x = x / 2 + (x % 2 * 2 - 1);
      const int other_y = y / 2 + (y % 2 * 2 - 1);
      const glm::vec3 smooth = coarse.at(x / 2, y / 2) * 9.0F + clamped(coarse, other_x, other_y) +
                               (clamped(coarse, other_x, y / 2) + clamped(coarse, x / 2, other_y)) * 3.0F;
      return glm::mix(fine.at(x, y), smooth / 16.0F, coarse_weight);
    });
  }
}

bool SoftwareRenderer::is_flat_at(int column, int row) {
  if (column == 0 || row == 0 || column + 1 == tile_colours_.size.width || row + 1 == tile_colours_.size.height)
    return true;
  const glm::vec3 change = glm::abs(tile_colours_.at(column + 1, row) - tile_colours_.at(column - 1, row)) +
                           glm::abs(tile_colours_.at(column, row + 1) - tile_colours_.at(column, row - 1));
  return std::max({change.r, change.g, change.b}) < 5;
}

// Most tiles are a single colour. The bloom is interpolated only where it varies enough for the tiles' edges to
// show.
void SoftwareRenderer::tone_map_tile(int column, int row, const ToneMapper& tone_mapper) {
  const glm::vec3 bloom = bloom_.front().at(column, row) * tone_mapper.params.bloom;
  const glm::vec3 tile_colour = tile_colours_.at(column, row);
  const bool flat = is_flat_at(column, row);
  const bool touched =
      std::exchange(touched_[static_cast<std::size_t>(row) * bloom_.front().size.width + column], 0) != 0;
  for (int y = row * tile_size; y < (row + 1) * tile_size; ++y) {
    std::uint32_t* const line =
        &image_[static_cast<std::size_t>(y) * hdr_.size.width + std::ptrdiff_t{column} * tile_size];
    if (flat) {
      std::fill_n(line, tile_size, pack(tile_colour));
    } else {
      const float offset_y = (static_cast<float>(y % tile_size) - 1.5F) / tile_size;
      const auto interpolated = [&](int x) {
        return glm::mix(tile_colours_.at(x, row), tile_colours_.at(x, row + (offset_y < 0 ? -1 : 1)),
                        std::abs(offset_y));
      };
      const glm::vec3 middle = interpolated(column);
      const glm::vec3 left = interpolated(column - 1) - middle;
      const glm::vec3 right = interpolated(column + 1) - middle;
      line[0] = pack(middle + left * 0.375F);
      line[1] = pack(middle + left * 0.125F);
      line[2] = pack(middle + right * 0.125F);
      line[3] = pack(middle + right * 0.375F);
    }
    for (int x = 0; touched && x < tile_size; ++x) {
      const glm::vec3 colour = std::exchange(hdr_.at(column * tile_size + x, y), glm::vec3(0));
      if (colour != glm::vec3(0)) line[x] = pack(tone_mapper.to_display(colour + bloom));
    }
  }
}

void SoftwareRenderer::tone_map(const DrawParams& params, Exposure& exposure) {
  compute_bloom(params.auto_exposure ? &exposure : nullptr);
  const ToneMapper tone_mapper{params, exposure_gain(params, exposure)};
  std::ranges::transform(bloom_.front().pixels, tile_colours_.pixels.begin(), [&](const glm::vec3& bloom) {
    return tone_mapper.to_display(bloom * tone_mapper.params.bloom);
  });
  const int rows = bloom_.front().size.height;
  for_rows(rows, [&](int row) {
    for (int column = 0; column < bloom_.front().size.width; ++column) tone_map_tile(column, row, tone_mapper);
  });
}

}  // namespace motes
