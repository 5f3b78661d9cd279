#include "app/metrics/curve.hpp"

#include <algorithm>
#include <cmath>

namespace motes {

std::optional<double> Curve::at(double count, Measure measure) const {
  constexpr double same_count = 1.02;
  constexpr double widest_gap = 12;
  const auto above = std::ranges::lower_bound(points, count / same_count, {}, &CurvePoint::count);
  if (above == points.end()) return std::nullopt;
  if (above->count <= count * same_count) return (*above).*measure;
  if (above == points.begin()) return std::nullopt;
  const CurvePoint& below = *std::prev(above);
  if (above->count > widest_gap * below.count) return std::nullopt;
  const double along = std::log(count / below.count) / std::log(above->count / below.count);
  return below.*measure * std::pow((*above).*measure / below.*measure, along);
}

std::string label_of(const ExecutionConfig& execution) {
  std::string label(name_of(execution.backend));
  if (execution.on_gpu()) label.append(" ").append(name_of(execution.transfer));
  return label;
}

std::optional<double> crossover(const Curve& baseline, const Curve& challenger, Measure measure) {
  std::vector<double> counts;
  for (const Curve* curve : {&baseline, &challenger}) {
    for (const CurvePoint& point : curve->points) counts.push_back(point.count);
  }
  std::ranges::sort(counts, std::greater());
  // Search down from the largest count for the first at which the challenger is not faster.
  double upper_count = 0;
  double upper_lead = 0;
  for (const double count : counts) {
    const auto slow = baseline.at(count, measure);
    const auto fast = challenger.at(count, measure);
    if (!slow || !fast) continue;
    const double lead = std::log(*slow / *fast);
    if (lead <= 0) {
      if (upper_count == 0) return std::nullopt;
      return count * std::pow(upper_count / count, lead / (lead - upper_lead));
    }
    upper_count = count;
    upper_lead = lead;
  }
  return std::nullopt;
}

}  // namespace motes
