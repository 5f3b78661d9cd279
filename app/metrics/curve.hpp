#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/core/execution_config.hpp"

namespace motes {

struct CurvePoint {
  double count = 0;
  double kernel_ms = 0;
  double total_ms = 0;  // with the transfers that bring the step's result to the renderer
};

// Which of a point's two times is meant.
using Measure = double CurvePoint::*;

// A step's time against the count, on one path.
struct Curve {
  ExecutionConfig execution;
  std::vector<CurvePoint> points;  // by rising count

  // Straight between neighbours on log-log axes; nothing outside the measured counts, or across a wide gap.
  [[nodiscard]] std::optional<double> at(double count, Measure measure) const;
};

// "cpu", "gpu interop": short enough for a legend.
std::string label_of(const ExecutionConfig& execution);

// The count above which `challenger` stays faster than `baseline`, if that changes where both were measured.
std::optional<double> crossover(const Curve& baseline, const Curve& challenger, Measure measure);

}  // namespace motes
