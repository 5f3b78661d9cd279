#pragma once

#include <array>
#include <optional>

#include "render/points/exposure.hpp"
#include "render/points/globes.hpp"
#include "render/points/shading.hpp"
#include "render/view/displayed_state.hpp"

// Turns a state, a camera and a style into what the passes need.
namespace motes {

class VertexBuffers;

// Up to this count, sprites are fast, and large enough to look better than splats.
inline constexpr std::int64_t max_sprites = 100'000;

// What the renderer may use besides point sprites.
struct RenderFeatures {
  bool compute_shaders = false;
  bool cpu_drawing = false;  // for software OpenGL; also turns off the full-screen effects for spheres
};

// The user's display options.
struct RenderStyle {
  bool trails = false;
  bool water_particles = false;
  bool high_contrast = false;  // for a washed-out projector

  bool operator==(const RenderStyle&) const = default;
};

// A soft round sprite that is added to the image after the particles.
struct Highlight {
  glm::vec2 centre;  // in pixels
  float support;     // the radius at which it has faded to zero
  glm::vec3 peak;
};

struct DrawParams {
  using Palette = std::array<glm::vec3, 4>;

  const DisplayedState* displayed;
  const VertexBuffers* vertices;  // null without OpenGL
  std::int64_t count;             // the number of vertices to draw
  glm::mat4 view_projection;
  float focus_depth;
  float intensity;  // of one particle at focus_depth, summed over its pixels
  float radius;     // of a sprite at focus_depth, in pixels; it fades to zero at three radii
  RenderStyle style;
  double trail_seconds;
  bool auto_exposure;
  bool high_contention;  // the scene covers few pixels, so atomic adds often collide
  Palette palette{};
  std::optional<Palette> density_palette = {};  // set when showing density instead of colour
  float bloom = 0;
  float dust = 0;     // a dust particle's optical depth, as a multiple of `intensity`; with 0, it emits light
  int dust_blur = 1;  // the width in pixels over which dust is averaged, since it is sparse at low counts
  // Particles fade out where their depth differs from focus_depth by focus_depth over this.
  float slice_scale = 0;
  Globes globes = {};
  std::span<const Highlight> highlights = {};
};

inline glm::vec3 position_of(const ParticleVertex& vertex) {
  return {vertex.x, vertex.y, vertex.z};
}

// Returns the position in pixels, and the depth.
inline glm::vec3 project(const DrawParams& params, gl::Size size, const glm::vec3& point) {
  const glm::vec4 clip = params.view_projection * glm::vec4(point, 1);
  return {(glm::vec2(clip) / clip.w + 1.0F) * glm::vec2(size.width, size.height) * 0.5F, clip.w};
}

inline bool is_inside(const glm::vec3& pixel, gl::Size size) {
  return pixel.z > 0 && pixel.x > 0 && pixel.y > 0 && pixel.x < static_cast<float>(size.width) &&
         pixel.y < static_cast<float>(size.height);
}

// As palette_colour in shaders/view/palette.glsl, where indexing by a variable would be slow.
inline glm::vec3 colour_at(const DrawParams::Palette& palette, float position) {
  const float stop = position * 3;
  const auto below = static_cast<std::size_t>(stop) % 3;
  return glm::mix(palette[below], palette[below + 1], stop - static_cast<float>(below));
}

inline bool absorbs(const DrawParams& params, float packed_colour) {
  return glsl::is_dust(packed_colour) && params.dust > 0;
}

inline glm::vec3 light_of(const DrawParams& params, float packed_colour) {
  if (packed_colour < 0) {
    return {glsl::unpack_channel(packed_colour, 0), glsl::unpack_channel(packed_colour, 1),
            glsl::unpack_channel(packed_colour, 2)};
  }
  if (!(packed_colour >= 1) || absorbs(params, packed_colour)) return glm::vec3(0);
  return colour_at(params.palette, packed_colour - truncate(packed_colour)) *
         glsl::brightness_of(packed_colour);
}

inline float visibility(const DrawParams& params, const glm::vec3& point, float depth) {
  const float seen = glsl::slice_visibility(depth / params.focus_depth, params.slice_scale);
  return params.globes.occluders == 0 ? seen : seen * params.globes.visibility(point);
}

inline Task particles_task(const DrawParams& params) {
  if (params.displayed->fused) return {Stage::draw, "resolve"};
  return {Stage::draw, "particles", {.bytes = static_cast<double>(params.count) * sizeof(ParticleVertex)}};
}

inline float exposure_gain(const DrawParams& params, const Exposure& exposure) {
  return exposure.gain() * (params.style.high_contrast ? 5.0F : 1.0F);
}

// For the first `count` particles. It leaves `vertices`, the globes and the highlights to the caller.
DrawParams make_draw_params(const DisplayedState& displayed, const Camera& camera, gl::Size size,
                            const RenderStyle& style, std::int64_t count);

// What a particle at the focus depth adds to the integer sums of a splatted image.
float splat_weight(std::int64_t count);

inline bool splats_bilinearly(std::int64_t count, gl::Size size) {
  return count <= 2 * size.pixels();
}

SplatView make_splat_view(const DrawParams& params, gl::Size size);

// What a GPU needs to splat as SplatPass would. `aspect` is that of the area in which it is shown.
FusedView make_fused_view(const DisplayedState& displayed, const Camera& camera, gl::Size size, double aspect,
                          SumRoute route);

}  // namespace motes
