#include "app/lab/fits.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace motes {
namespace {

// Student's t for a two-sided 95% interval. Beyond the table it errs on the safe side.
double student_t(std::size_t degrees_of_freedom) {
  constexpr std::array table{12.71, 4.30, 3.18, 2.78, 2.57};
  return table.at(std::min(degrees_of_freedom, table.size()) - 1);
}

void keep_counts_of(Curve& curve, const Curve& other) {
  std::erase_if(curve.points, [&](const CurvePoint& point) {
    return std::ranges::count(other.points, point.count, &CurvePoint::count) == 0;
  });
}

// Linear on log-log axes.
double step_time_from(const CurvePoint& a, const CurvePoint& b, double count) {
  return a.total_ms *
         std::pow(b.total_ms / a.total_ms, std::log(count / a.count) / std::log(b.count / a.count));
}

}  // namespace

Curve shifted(Curve curve, double direction) {
  for (CurvePoint& point : curve.points) {
    // Three percent allows for the error of interpolating between the points.
    const double factor = std::pow(1.03 + point.uncertainty, direction);
    point.kernel_ms *= factor;
    point.total_ms *= factor;
  }
  return curve;
}

CurveComparison compare_curves(Curve baseline, Curve challenger, Measure measure) {
  using Outcome = CurveComparison::Outcome;
  keep_counts_of(baseline, challenger);
  keep_counts_of(challenger, baseline);
  if (baseline.points.empty() || challenger.points.empty()) return {};
  const double first = baseline.points.front().count;
  const double last = baseline.points.back().count;
  const Estimate speed_up = Estimate{baseline.points.back().*measure, baseline.points.back().uncertainty} /
                            Estimate{challenger.points.back().*measure, challenger.points.back().uncertainty};
  if (!speed_up.differs_from(1)) return {Outcome::undecided, first, last};
  if (speed_up.value < 1) return {Outcome::ends_slower, first, last};

  // Direction 1 is the least favourable to the challenger.
  const auto crossing = [&](double direction) {
    const Curve slow = shifted(baseline, -direction);
    const Curve fast = shifted(challenger, direction);
    if (fast.points.back().*measure >= slow.points.back().*measure) return last;
    return crossover(slow, fast, measure).value_or(first);
  };
  const std::optional<double> count = crossover(baseline, challenger, measure);
  if (!count) return {Outcome::always_faster, first, last, first, first, crossing(1)};
  CurveComparison result{Outcome::crossover, first, last, *count, crossing(-1), crossing(1)};
  // Where noisy points were left out, the crossover could be anywhere in the gap.
  const auto above = std::ranges::upper_bound(baseline.points, *count, {}, &CurvePoint::count);
  if (above != baseline.points.begin() && above != baseline.points.end() &&
      above->count > 3.5 * (above - 1)->count) {
    result.low = std::min(result.low, (above - 1)->count);
    result.high = std::max(result.high, above->count);
  }
  return result;
}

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
  double worst = 0;
  for (const CurvePoint& point : curve.points) {
    if (point.count < curve.points.back().count / 10.01 || point.kernel_ms < 10 * floor_ms) continue;
    xs.push_back(std::log(point.count));
    ys.push_back(std::log(point.kernel_ms));
    worst = std::max(worst, point.uncertainty);
  }
  if (xs.size() < 3 || xs.front() == xs.back()) return std::nullopt;
  const LineFit fit = fit_line(xs, ys);
  // A few noisy points can lie on a line by chance, so their own uncertainty counts as well as their scatter.
  const double from_points = std::numbers::sqrt2 * std::log1p(worst) / (xs.back() - xs.front());
  return Growth{fit.slope, std::max(fit.slope_error, from_points / 2),
                std::max(student_t(xs.size() - 2) * fit.slope_error, from_points),
                std::round(std::exp(xs.front()))};
}

Cliff find_cliff(const Curve& curve) {
  constexpr double min_slowdown = 4.0 / 3;
  const std::vector<CurvePoint>& points = curve.points;
  if (points.size() < 4) return {};
  const auto unit_cost = [](const CurvePoint& point) { return point.kernel_ms / point.count; };
  const CurvePoint& best = *std::ranges::min_element(points, {}, unit_cost);
  // The faster of the last two, so that one slow point does not make a cliff.
  const CurvePoint& plateau = *std::ranges::min_element(points.end() - 2, points.end(), {}, unit_cost);
  const Estimate slowdown =
      Estimate{unit_cost(plateau), plateau.uncertainty} / Estimate{unit_cost(best), best.uncertainty};
  if (slowdown.high() < min_slowdown) return {Cliff::Outcome::absent};
  if (slowdown.value < min_slowdown || slowdown.low() < std::sqrt(min_slowdown)) return {};
  const double half_way = std::sqrt(unit_cost(plateau) * unit_cost(best));
  auto after = points.end() - 1;
  while (unit_cost(*(after - 1)) > half_way) --after;
  return {Cliff::Outcome::present, (after - 1)->count, after->count, slowdown.value};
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

std::optional<SerialFraction> fit_serial_fraction(std::span<const double> threads,
                                                  std::span<const Estimate> ms) {
  if (threads.size() < 2 || std::ranges::min(threads) == std::ranges::max(threads)) return std::nullopt;
  std::vector<double> inverse(threads.size());
  std::ranges::transform(threads, inverse.begin(), [](double count) { return 1 / count; });
  const auto fraction_of = [](const LineFit& fit) {
    return fit.slope <= 0 ? 1 : std::clamp(fit.intercept / (fit.intercept + fit.slope), 0.0, 1.0);
  };
  std::vector<double> times(ms.size());
  std::ranges::transform(ms, times.begin(), &Estimate::value);
  const LineFit fit = fit_line(inverse, times);
  const double fraction = fraction_of(fit);

  // Each time is moved to the end of its interval in turn, and the effects are added in quadrature.
  double margin = 0;
  bool fits = true;
  for (std::size_t i = 0; i < ms.size(); ++i) {
    double effect = 0;
    for (const double moved : {ms[i].low(), ms[i].high()}) {
      times[i] = moved;
      effect = std::max(effect, std::abs(fraction_of(fit_line(inverse, times)) - fraction));
    }
    times[i] = ms[i].value;
    margin = std::hypot(margin, effect);
    fits = fits && std::abs((fit.intercept + fit.slope * inverse[i]) / times[i] - 1) <= 0.25;
  }
  return SerialFraction{fraction, std::max(fraction - margin, 0.0), std::min(fraction + margin, 1.0), fits};
}

double departure_from_neighbours(const Curve& curve, std::size_t index) {
  const std::vector<CurvePoint>& points = curve.points;
  if (points.size() < 3) return 1;
  const CurvePoint& point = points[index];
  // The curve bends upwards from its floor, so at the start only a fall is suspect, and at the end only a rise.
  if (index == 0) return std::max(point.total_ms / points[1].total_ms, 1.0);
  if (index + 1 == points.size())
    return std::max(point.total_ms / step_time_from(points[index - 2], points[index - 1], point.count), 1.0);
  const double ratio = point.total_ms / step_time_from(points[index - 1], points[index + 1], point.count);
  return std::max(ratio, 1 / ratio);
}

}  // namespace motes
