#pragma once

#include <algorithm>
#include <vector>

#include "sim/base/statistics.hpp"

namespace motes {

// Decides, step by step, which times count and when there are enough. It reads no clock of its own.
class Sampler {
 public:
  static constexpr std::size_t least_samples = 5;
  static constexpr std::size_t most_samples = 60;
  static constexpr double quiet_uncertainty = 0.01;

  // A quarter of the budget warms up. Sampling then takes a quarter at least, and the rest while it is noisy.
  explicit Sampler(double budget_ms) : budget_ms_(budget_ms) {}

  // `cost_ms` is what producing the sample took. True if it counts. Short steps are counted only now and then,
  // so that the few that are kept span the budget and not its first millisecond.
  bool offer(double sample_ms, double cost_ms) {
    const bool warm = spent_ms_ >= budget_ms_ / 4;
    spent_ms_ += cost_ms;
    if (!warm || spent_ms_ < next_ms_) return false;
    next_ms_ = spent_ms_ + 0.75 * budget_ms_ / most_samples;
    samples_.push_back(sample_ms);
    done_ = samples_.size() >= least_samples &&
            (spent_ms_ >= budget_ms_ ||
             (spent_ms_ >= budget_ms_ / 2 && median_uncertainty(samples_) <= quiet_uncertainty));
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
