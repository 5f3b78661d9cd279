#include "app/serve/quality.hpp"

#include <algorithm>
#include <cmath>

#include "sim/base/statistics.hpp"

namespace motes::serve {

void QualityControl::add(double delivery_ms, double round_trip_ms, double frame_ms) {
  constexpr double bytes_ratio = 1.4;  // between two levels
  constexpr std::ptrdiff_t recent = 6;
  // With two frames in flight, a delivery time of 90 ms gives 22 frames per second. A slower simulation leaves
  // more time.
  const double allowed_ms =
      std::max(std::clamp(1.8 * frame_ms, 90.0, 400.0) - round_trip_ms, 0.7 * round_trip_ms);
  samples_.push_back(std::max(delivery_ms - round_trip_ms, 0.0) / allowed_ms);

  const bool stalled = samples_.size() > 1 && std::min(samples_.back(), samples_.end()[-2]) > 4;
  if (std::ssize(samples_) < recent && !stalled) return;
  const double load = stalled ? samples_.back() : median(std::vector(samples_.end() - recent, samples_.end()));
  if (load > 1) {
    // Two frames in flight queue behind each other, which doubles the time that the link really needs.
    const auto steps = static_cast<std::size_t>(std::max(std::log(load / 2) / std::log(bytes_ratio), 1.0));
    level_ = std::min(level_ + steps, quality_levels.size() - 1);
    // Trying a level that has just failed again and again would make the picture flicker.
    if (std::exchange(just_improved_, false))
      samples_to_improve_ = std::min<std::size_t>(4 * samples_to_improve_, 1200);
    samples_.clear();
  } else if (samples_.size() >= samples_to_improve_) {
    if (just_improved_) samples_to_improve_ = min_samples_to_improve;
    just_improved_ = level_ > best_moving_level && median(samples_) * bytes_ratio < 0.95;
    if (just_improved_) --level_;
    samples_.clear();
  }
}

}  // namespace motes::serve
