#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "sim/base/statistics.hpp"
#include "sim/base/text.hpp"

namespace motes {

// A positive measured value and its uncertainty. Findings and lessons base their tests of significance on it.
struct Estimate {
  // Nothing is concluded from a value that is less certain than this.
  static constexpr double max_uncertainty = 0.25;

  // Two measurements of the same work differ by about this much more than the samples within one suggest.
  static constexpr double repeatability = 0.02;

  double value = 0;
  double uncertainty = 0;  // half of the 95% confidence interval, relative to the value

  static Estimate median_of(const std::vector<double>& samples) {
    return {median(samples), median_uncertainty(samples)};
  }

  [[nodiscard]] bool usable() const { return uncertainty <= max_uncertainty; }
  [[nodiscard]] double low() const { return value / (1 + uncertainty + repeatability); }
  [[nodiscard]] double high() const { return value * (1 + uncertainty + repeatability); }
  [[nodiscard]] bool differs_from(double other) const { return low() > other || high() < other; }

  Estimate operator*(double factor) const { return {value * factor, uncertainty}; }
  Estimate operator/(const Estimate& other) const {
    return {value / other.value, std::hypot(uncertainty, other.uncertainty)};
  }
  Estimate operator+(const Estimate& other) const {
    const double sum = value + other.value;
    return {sum, std::hypot(value * uncertainty, other.value * other.uncertainty) / sum};
  }
};

// "2.50 times faster", if the difference is significant.
inline std::string describe_speed_up(const Estimate& ratio) {
  return ratio.differs_from(1) ? format_speed_up(ratio.value) : "not measurably faster or slower";
}

}  // namespace motes
