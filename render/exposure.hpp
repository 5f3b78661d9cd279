#pragma once

#include <algorithm>
#include <cmath>
#include <glm/vec3.hpp>
#include <optional>
#include <span>

namespace motes {

// Automatic exposure: it makes up for half of a change in the light, as an eye would, and slowly.
class Exposure {
 public:
  // It is judged from the first of the glow's images that is no higher than this.
  static constexpr int judged_height = 48;

  void forget() { stops_.reset(); }
  [[nodiscard]] bool adapted() const { return stops_.has_value(); }
  [[nodiscard]] float gain() const { return std::exp2(stops_.value_or(0)); }

  // The weights leave out the black sky, without letting one core decide.
  void adapt_to(std::span<const glm::vec3> image) {
    constexpr float wanted_stops = -0.7F;
    float sum = 0;
    float weights = 0;
    for (const glm::vec3& light : image) {
      const float peak = std::max({light.r, light.g, light.b});
      if (!(peak > 0 && std::isfinite(peak))) continue;
      sum += std::sqrt(peak) * std::log2(peak);
      weights += std::sqrt(peak);
    }
    if (weights == 0) return;
    const float stops = std::clamp(0.5F * (wanted_stops - sum / weights), -2.5F, 2.5F);
    stops_ = std::lerp(stops_.value_or(stops), stops, 0.04F);
  }

 private:
  std::optional<float> stops_;
};

}  // namespace motes
