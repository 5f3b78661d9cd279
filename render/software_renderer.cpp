#include "render/software_renderer.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/exponential.hpp>

#include "render/camera.hpp"

namespace motes {
namespace {

constexpr int tile = 4;

glm::vec3 colour_at(const DrawParams::Palette& palette, float shade) {
  const float place = shade * 3;
  const auto below = static_cast<std::size_t>(place) % 3;
  return glm::mix(palette[below], palette[below + 1], place - static_cast<float>(below));
}

glm::vec3 colour_of(const DrawParams& view, float packed_colour) {
  if (packed_colour < 0) return to_glm(linear_colour(static_cast<unsigned>(-1 - packed_colour)));
  const auto brightness = static_cast<float>(static_cast<int>(packed_colour));
  return colour_at(view.palette, packed_colour - brightness) * (brightness / 255);
}

std::uint32_t pack(const glm::vec3& levels) {
  const glm::uvec3 bytes(glm::ivec3(levels + 0.5F));
  return bytes.r | bytes.g << 8U | bytes.b << 16U | 0xFF000000U;
}

}  // namespace

struct SoftwareRenderer::Film {
  const DrawParams& view;
  float gain;
  float glow_share = view.density_palette ? 0 : 0.35F;
  glm::vec3 black = view.style.high_contrast ? glm::vec3(0) : glm::vec3(0.0005F, 0.0007F, 0.002F);

  // From 0 to 255.
  [[nodiscard]] glm::vec3 levels(glm::vec3 light) const {
    light *= gain;
    if (view.density_palette) {
      const float place = 0.62F + 0.1003F * std::log2(light.g + 1e-9F);
      light = colour_at(*view.density_palette, std::clamp(place, 0.0F, 0.999F)) *
              std::clamp(1 + 4 * place, 0.0F, 1.0F);
    } else {
      const float peak = std::max({light.r, light.g, light.b});
      light = (light + 0.01F * peak) / std::sqrt((1 + 1.3F * peak) * std::sqrt(std::sqrt(1 + 0.6F * peak)));
      light /= glm::sqrt(0.6F + light * light);
    }
    return glm::sqrt(light * 0.997F + black) * 255.0F;
  }
};

void SoftwareRenderer::resize(gl::Size size) {
  size_ = size;
  gl::Size tiles{(size.width + tile - 1) / tile, (size.height + tile - 1) / tile};
  pixels_ = Layer({tiles.width * tile, tiles.height * tile});
  unlit_ = Layer(tiles);
  touched_.assign(static_cast<std::size_t>(tiles.pixels()), 0);
  picture_.assign(pixels_.light.size(), 0);
  target_.emplace(size, GL_RGBA8);
  glow_.clear();
  for (; glow_.empty() || tiles.height >= 8; tiles = {(tiles.width + 1) / 2, (tiles.height + 1) / 2})
    glow_.emplace_back(tiles);
}

void SoftwareRenderer::add(int x, int y, const glm::vec3& light) {
  if (x < 0 || y < 0 || x >= size_.width || y >= size_.height) return;
  pixels_.at(x, y) += light;
  touched_[static_cast<std::size_t>(y / tile) * glow_.front().size.width + x / tile] = 1;
}

void SoftwareRenderer::add_bump(glm::vec2 centre, float reach, const glm::vec3& light) {
  const float inverse_square = 1 / (reach * reach);
  const glm::ivec2 low(centre - reach + 0.5F);
  const glm::ivec2 high(centre + reach - 0.5F);
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) {
      const glm::vec2 offset = glm::vec2(x, y) + 0.5F - centre;
      const float bump = 1 - (offset.x * offset.x + offset.y * offset.y) * inverse_square;
      if (bump > 0) add(x, y, light * (bump * bump * bump * inverse_square * 1.2732F));
    }
  }
}

void SoftwareRenderer::add_point(glm::vec2 centre, const glm::vec3& light) {
  const glm::ivec2 above(centre + 0.5F);
  const glm::vec2 far = centre + 0.5F - glm::vec2(above);
  const glm::vec2 near = 1.0F - far;
  add(above.x - 1, above.y - 1, light * (near.x * near.y));
  add(above.x, above.y - 1, light * (far.x * near.y));
  add(above.x - 1, above.y, light * (near.x * far.y));
  add(above.x, above.y, light * (far.x * far.y));
}

void SoftwareRenderer::splat(const DrawParams& view, gl::Size size) {
  if (size != size_) resize(size);
  const glm::vec2 half = glm::vec2(size.width, size.height) * 0.5F;
  view.vertices->for_each(view.count, [&](GLuint buffer, std::int64_t /*first*/, std::int64_t count) {
    // A software renderer's buffers are in main memory already, so mapping copies nothing.
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    const auto* const vertices = static_cast<const ParticleVertex*>(
        glMapBufferRange(GL_ARRAY_BUFFER, 0, count * std::int64_t{sizeof(ParticleVertex)}, GL_MAP_READ_BIT));
    if (vertices == nullptr) throw gl::Error("cannot read the draw records");
    for (const ParticleVertex& vertex : std::span(vertices, static_cast<std::size_t>(count))) {
      const glm::vec4 clip = view.view_projection * glm::vec4(vertex.x, vertex.y, vertex.z, 1);
      if (!(clip.z > -clip.w && std::abs(clip.x) < clip.w && std::abs(clip.y) < clip.w &&
            std::abs(vertex.packed_colour) >= 1))
        continue;
      const float inverse_depth = 1 / clip.w;
      const glm::vec2 centre = (glm::vec2(clip) * inverse_depth + 1.0F) * half;
      const float nearness = std::min(view.focus_depth * inverse_depth, 2.0F);
      const glm::vec3 light = colour_of(view, vertex.packed_colour) * (view.light * nearness * nearness);
      const float reach = 3 * view.radius * nearness;
      reach > 1.5F ? add_bump(centre, reach, light) : add_point(centre, light);
    }
    glUnmapBuffer(GL_ARRAY_BUFFER);
  });
}

// Averages down through the sizes, and mixes them on the way back up.
void SoftwareRenderer::spread_glow(Exposure* exposure) {
  const auto for_each = [](Layer& layer, const auto& compute) {
    for (int y = 0; y < layer.size.height; ++y) {
      for (int x = 0; x < layer.size.width; ++x) layer.at(x, y) = compute(x, y);
    }
  };
  const auto clamped = [](Layer& layer, int x, int y) {
    return layer.at(std::clamp(x, 0, layer.size.width - 1), std::clamp(y, 0, layer.size.height - 1));
  };
  for_each(glow_.front(), [&](int x, int y) {
    glm::vec3 sum(0);
    if (touched_[static_cast<std::size_t>(y) * glow_.front().size.width + x] == 0) return sum;
    for (int k = 0; k < tile * tile; ++k) sum += pixels_.at(x * tile + k % tile, y * tile + k / tile);
    return sum / float{tile * tile};
  });
  for (std::size_t level = 1; level < glow_.size(); ++level) {
    for_each(glow_[level], [&, &fine = glow_[level - 1]](int x, int y) {
      // Past the first, levels are cheap enough to overlap their neighbours, which keeps the glow round.
      const int extra = level > 1 ? 1 : 0;
      glm::vec3 sum(0);
      for (int j = -extra; j < 2 + extra; ++j) {
        for (int i = -extra; i < 2 + extra; ++i) sum += clamped(fine, 2 * x + i, 2 * y + j);
      }
      return sum / (level > 1 ? 16.0F : 4.0F);
    });
  }
  if (exposure != nullptr) {
    exposure->adapt_to(std::ranges::find_if(glow_, [](const Layer& layer) {
                         return layer.size.height <= Exposure::judged_height;
                       })->light);
  }
  for (std::size_t level = glow_.size() - 1; level > 0; --level) {
    // A tile has one glow, so the finest level is left out: its edges would show.
    const float coarse_share = level > 1 ? 0.6F : 1.0F;
    for_each(glow_[level - 1], [&, &coarse = glow_[level], &fine = glow_[level - 1]](int x, int y) {
      const int other_x = x / 2 + (x % 2 * 2 - 1);
      const int other_y = y / 2 + (y % 2 * 2 - 1);
      const glm::vec3 smooth = coarse.at(x / 2, y / 2) * 9.0F + clamped(coarse, other_x, other_y) +
                               (clamped(coarse, other_x, y / 2) + clamped(coarse, x / 2, other_y)) * 3.0F;
      return glm::mix(fine.at(x, y), smooth / 16.0F, coarse_share);
    });
  }
}

bool SoftwareRenderer::is_flat_at(int column, int row) {
  if (column == 0 || row == 0 || column + 1 == unlit_.size.width || row + 1 == unlit_.size.height) return true;
  const glm::vec3 change = glm::abs(unlit_.at(column + 1, row) - unlit_.at(column - 1, row)) +
                           glm::abs(unlit_.at(column, row + 1) - unlit_.at(column, row - 1));
  return std::max({change.r, change.g, change.b}) < 5;
}

// Most tiles are one colour. Where the glow changes enough for their edges to show, it is interpolated.
void SoftwareRenderer::develop_tile(int column, int row, const Film& film) {
  const glm::vec3 glow = glow_.front().at(column, row) * film.glow_share;
  const glm::vec3 own = unlit_.at(column, row);
  const bool flat = is_flat_at(column, row);
  const bool touched =
      std::exchange(touched_[static_cast<std::size_t>(row) * glow_.front().size.width + column], 0) != 0;
  for (int y = row * tile; y < (row + 1) * tile; ++y) {
    std::uint32_t* const line =
        &picture_[static_cast<std::size_t>(y) * pixels_.size.width + std::ptrdiff_t{column} * tile];
    if (flat) {
      std::fill_n(line, tile, pack(own));
    } else {
      const float rise = (static_cast<float>(y % tile) - 1.5F) / tile;
      const auto beside = [&](int x) {
        return glm::mix(unlit_.at(x, row), unlit_.at(x, row + (rise < 0 ? -1 : 1)), std::abs(rise));
      };
      const glm::vec3 middle = beside(column);
      const glm::vec3 left = beside(column - 1) - middle;
      const glm::vec3 right = beside(column + 1) - middle;
      line[0] = pack(middle + left * 0.375F);
      line[1] = pack(middle + left * 0.125F);
      line[2] = pack(middle + right * 0.125F);
      line[3] = pack(middle + right * 0.375F);
    }
    for (int x = 0; touched && x < tile; ++x) {
      const glm::vec3 light = std::exchange(pixels_.at(column * tile + x, y), glm::vec3(0));
      if (light != glm::vec3(0)) line[x] = pack(film.levels(light + glow));
    }
  }
}

void SoftwareRenderer::develop(const DrawParams& view, Exposure& exposure) {
  spread_glow(view.self_exposing ? &exposure : nullptr);
  const Film film{view, gain_of(view, exposure)};
  std::ranges::transform(glow_.front().light, unlit_.light.begin(),
                         [&](const glm::vec3& glow) { return film.levels(glow * film.glow_share); });
  for (int row = 0; row < glow_.front().size.height; ++row) {
    for (int column = 0; column < glow_.front().size.width; ++column) develop_tile(column, row, film);
  }
  target_.value().read_from(0);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, pixels_.size.width);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size_.width, size_.height, GL_RGBA, GL_UNSIGNED_INT_8_8_8_8_REV,
                  picture_.data());
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void SoftwareRenderer::copy_to(const Surface& surface) const {
  surface.draw_to();
  target_.value().copy_to_current(surface.size());
}

}  // namespace motes
