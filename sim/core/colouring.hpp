#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "sim/core/particle_vertex.hpp"
#include "sim/core/state.hpp"

// What a particle's colour shows. The integrators compute a scene's own colouring as they write the vertices.
// One that the user picks is applied in a separate pass afterwards, so that the integrators stay as they are.
namespace motes {

// `scene` stands for whichever the scene names. Those from `block` on show which block, warp or CPU thread
// computed each particle.
enum class Colouring : std::uint8_t {
  scene,
  speed,
  group,
  density,
  age,
  depth,
  index,
  population,
  stars,
  order,
  heading,
  block,
  warp,
  thread
};

inline constexpr std::array<std::string_view, 14> colouring_names{
    "scene",      "speed", "group", "density", "age",   "depth", "index",
    "population", "stars", "order", "heading", "block", "warp",  "thread"};

// The values of `colour_by` in a scene file.
inline constexpr std::array scene_colourings{
    Colouring::speed, Colouring::age,     Colouring::depth, Colouring::index, Colouring::population,
    Colouring::stars, Colouring::density, Colouring::group, Colouring::order, Colouring::heading};

// The values of --colour, and the choices in the window.
inline constexpr std::array user_colourings{Colouring::scene,   Colouring::speed, Colouring::group,
                                            Colouring::density, Colouring::age,   Colouring::block,
                                            Colouring::warp,    Colouring::thread};

inline std::string_view name_of(Colouring colouring) {
  return colouring_names.at(static_cast<std::size_t>(colouring));
}

inline std::vector<std::string_view> names_of(std::span<const Colouring> colourings) {
  std::vector<std::string_view> names;
  for (const Colouring colouring : colourings) names.push_back(name_of(colouring));
  return names;
}

inline constexpr std::uint32_t category_count = 7;

// Consecutive categories lie far apart in the palette.
MOTES_HD float category_shade(std::uint64_t category) {
  return static_cast<float>(category % category_count * 3 % category_count) / (category_count - 1);
}

// Maps each particle to the CUDA block, warp or CPU thread that ran the step's main loop for it.
struct Workers {
  const std::uint8_t* log = nullptr;  // on the CPU: the thread that took each run of `span` particles
  std::int64_t span = 1;              // on the GPU: the number of particles per block
  std::int64_t block_size = 1;
  std::int64_t threads_each = 1;  // if several threads share a particle; `span` then counts threads

  [[nodiscard]] MOTES_HD std::uint64_t of(std::int64_t i, Colouring colouring) const {
    if (log != nullptr) return log[i / span];
    i *= threads_each;
    const std::int64_t warps = (block_size + 31) / 32;
    return static_cast<std::uint64_t>(
        colouring == Colouring::block ? i / span : i / span * warps + i % span % block_size / 32);
  }
};

// Writes the per-particle colours that were read from the input file.
struct FileColours {
  const std::uint32_t* colours;

  MOTES_HD void operator()(std::int64_t i, ParticleVertex* vertex) const {
    vertex->packed_colour = pack_rgb(colours[i]);
  }
};

// `ModelShades::shade(colouring, i)` supplies the colourings that depend on the model: group, density and age.
template <class T, class ModelShades>
struct Recolourer {
  Colouring colouring;
  Vec3Array<T> velocity;
  T typical_speed;
  Workers workers;
  ModelShades model_shades;

  MOTES_HD void operator()(std::int64_t i, ParticleVertex* vertex) const {
    vertex->packed_colour = truncate(vertex->packed_colour) + pack_colour(0.0F, positive_part(shade(i)));
  }

  [[nodiscard]] MOTES_HD float shade(std::int64_t i) const {
    if (colouring == Colouring::speed)
      return float(shade_of(dot(velocity.get(i), velocity.get(i)), typical_speed * typical_speed));
    return colouring >= Colouring::block ? category_shade(workers.of(i, colouring))
                                         : model_shades.shade(colouring, i);
  }
};

}  // namespace motes
