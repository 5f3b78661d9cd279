#include "app/lab/fits.hpp"

#include <algorithm>
#include <cmath>

namespace motes {

std::optional<Floor> find_floor(const Curve& curve, Measure measure) {
  std::vector<double> flat;
  for (const CurvePoint& point : curve.points) {
    if (!flat.empty() && point.*measure > 1.25 * median(flat)) break;
    flat.push_back(point.*measure);
  }
  if (flat.size() < 3 || curve.points[flat.size() - 1].count < 3 * curve.points.front().count)
    return std::nullopt;
  return Floor{median(flat), curve.points[flat.size() - 1].count};
}

std::optional<Growth> fit_growth(const Curve& curve) {
  const double floor_ms = find_floor(curve, &CurvePoint::kernel_ms).value_or(Floor{0, 0}).ms;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const CurvePoint& point : curve.points) {
    if (point.count < curve.points.back().count / 10.01 || point.kernel_ms < 10 * floor_ms) continue;
    xs.push_back(std::log(point.count));
    ys.push_back(std::log(point.kernel_ms));
  }
  if (xs.size() < 3 || xs.front() == xs.back()) return std::nullopt;
  const LineFit fit = fit_line(xs, ys);
  return Growth{fit.slope, fit.slope_error, std::round(std::exp(xs.front()))};
}

std::optional<Cliff> find_cliff(const Curve& curve) {
  const std::vector<CurvePoint>& points = curve.points;
  if (points.size() < 4) return std::nullopt;
  const auto unit_cost = [&](const CurvePoint& point) { return point.kernel_ms / point.count; };
  const auto best = std::ranges::min_element(points, {}, unit_cost);
  // The lesser of the last two, so that one slow point makes no cliff.
  const double plateau = std::min(unit_cost(points.back()), unit_cost(points[points.size() - 2]));
  if (plateau < unit_cost(*best) * 4 / 3) return std::nullopt;
  const double half_way = std::sqrt(plateau * unit_cost(*best));
  auto after = points.end() - 1;
  while (unit_cost(*(after - 1)) > half_way) --after;
  return Cliff{(after - 1)->count, after->count, plateau / unit_cost(*best)};
}

std::optional<double> count_at_time(const Curve& curve, double ms) {
  for (std::size_t i = curve.points.size(); i-- > 1;) {
    const CurvePoint& below = curve.points[i - 1];
    const CurvePoint& above = curve.points[i];
    if (above.total_ms <= ms) break;
    if (below.total_ms > ms) continue;
    return below.count * std::pow(above.count / below.count,
                                  std::log(ms / below.total_ms) / std::log(above.total_ms / below.total_ms));
  }
  return std::nullopt;
}

std::optional<double> fit_serial_share(std::span<const double> threads, std::span<const double> ms) {
  if (threads.size() < 2 || std::ranges::min(threads) == std::ranges::max(threads)) return std::nullopt;
  std::vector<double> inverse(threads.size());
  std::ranges::transform(threads, inverse.begin(), [](double count) { return 1 / count; });
  const LineFit fit = fit_line(inverse, ms);
  return fit.slope <= 0 ? 1 : std::clamp(fit.intercept / (fit.intercept + fit.slope), 0.0, 1.0);
}

}  // namespace motes
