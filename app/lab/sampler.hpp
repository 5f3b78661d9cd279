#pragma once

#include <algorithm>
#include <vector>

#include "sim/base/platform.hpp"
#include "sim/base/statistics.hpp"

namespace motes {

// Decides which timings to keep as samples, and when there are enough. It reads no clock itself.
class Sampler {
 public:
  static constexpr std::size_t min_samples = 5;
  static constexpr std::size_t max_samples = 60;
  static constexpr double target_uncertainty = 0.01;

  // Shorter work is repeated for this long, and its mean time is one sample. It is 0 except in a browser.
  static double min_batch_ms() { return std::min(50 * platform::clock_resolution_ms(), 20.0); }

  // The first quarter of the budget is a warm-up. Sampling takes the second, and the rest while it is noisy.
  explicit Sampler(double budget_ms) : budget_ms_(budget_ms) {}

  // `cost_ms` is the time that producing the sample took. Returns true if the sample is kept. Short steps are
  // thinned out, so that the samples span the whole budget and not only its first millisecond.
  bool offer(double sample_ms, double cost_ms) {
    const bool warm = spent_ms_ >= budget_ms_ / 4;
    spent_ms_ += cost_ms;
    if (!warm || spent_ms_ < next_ms_) return false;
    next_ms_ = spent_ms_ + 0.75 * budget_ms_ / max_samples;
    samples_.push_back(sample_ms);
    done_ = samples_.size() >= min_samples &&
            (spent_ms_ >= budget_ms_ ||
             (spent_ms_ >= budget_ms_ / 2 && median_uncertainty(samples_) <= target_uncertainty));
    return true;
  }

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] const std::vector<double>& samples() const { return samples_; }

 private:
  double budget_ms_;
  double spent_ms_ = 0;
  double next_ms_ = 0;
  std::vector<double> samples_;
  bool done_ = false;
};

}  // namespace motes
