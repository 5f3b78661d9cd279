#pragma once

#include <functional>
#include <vector>

#include "render/points/body_trails.hpp"

namespace motes {

// Up to this count, all the particles' trails are curves.
inline constexpr std::int64_t max_curved_trail_count = 300;

// A named globe, as it appears in the picture.
struct GlobeLabel {
  std::string name;
  glm::vec2 centre;  // from 0 to 1, rightwards and downwards
  float radius;      // in image heights
};

// Sets `params.globes`. A globe on a body that is not among the `first` vertices is left out.
std::vector<GlobeLabel> place_globes(const DisplayedState& displayed, std::span<const ParticleVertex> first,
                                     gl::Size size, DrawParams& params);

// What is drawn individually among a point cloud: its globes, its bright stars and the trails of a few bodies.
// They follow the first few particles, which are read back in each frame, so every renderer gets the same ones.
class FeaturedBodies {
 public:
  // Fills its argument with the first vertices.
  using ReadFirst = std::function<void(std::span<ParticleVertex>)>;

  // Sets `params.globes` and `params.highlights`, which stay valid until the next call. `seconds` is the time
  // of playback, and `continues` is false at the start of another scene.
  void update(DrawParams& params, gl::Size size, double seconds, bool continues, const ReadFirst& read_first);

  [[nodiscard]] const std::vector<GlobeLabel>& labels() const { return labels_; }

 private:
  void add_bright_stars(const DrawParams& params, gl::Size size, std::int64_t count);

  std::vector<ParticleVertex> first_;
  BodyTrails trails_;
  std::vector<Highlight> highlights_;
  std::vector<GlobeLabel> labels_;
};

}  // namespace motes
