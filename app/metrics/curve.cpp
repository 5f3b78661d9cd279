#include "app/metrics/curve.hpp"

#include <algorithm>
#include <cmath>

namespace motes {
namespace {

constexpr double same_count = 1.02;

}  // namespace

std::optional<double> Curve::at(double count, Measure measure) const {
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

std::optional<Estimate> Curve::estimate_at(double count, Measure measure) const {
  const std::optional<double> ms = at(count, measure);
  if (!ms) return std::nullopt;
  const auto above = std::ranges::lower_bound(points, count / same_count, {}, &CurvePoint::count);
  const bool interpolated = above->count > count * same_count;
  return Estimate{*ms, std::max(above->uncertainty, interpolated ? std::prev(above)->uncertainty : 0)};
}

std::optional<Estimate> speed_up_at(const Curve& baseline, const Curve& challenger, double count,
                                    Measure measure) {
  const auto slow = baseline.estimate_at(count, measure);
  const auto fast = challenger.estimate_at(count, measure);
  return slow && fast ? std::optional(*slow / *fast) : std::nullopt;
}

bool each_wins_somewhere(const Curve& a, const Curve& b, Measure measure) {
  const auto wins = [&](const Curve& winner, const Curve& loser) {
    const auto is_faster_at = [&](const CurvePoint& point) {
      const auto ratio = speed_up_at(loser, winner, point.count, measure);
      return ratio && ratio->usable() && ratio->low() > 1;
    };
    return std::ranges::any_of(a.points, is_faster_at) || std::ranges::any_of(b.points, is_faster_at);
  };
  return wins(a, b) && wins(b, a);
}

std::string label_of(const ExecutionConfig& execution) {
  std::string label(name_of(execution.backend));
  // A browser draws from WebGPU's own buffers, which needs no word.
  if (execution.backend == Backend::webgpu && execution.uses(Transfer::interop)) return label;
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
