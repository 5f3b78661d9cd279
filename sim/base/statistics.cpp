#include "sim/base/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace motes {

double quantile(std::span<const double> sorted, double fraction) {
  const double rank = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], rank - std::floor(rank));
}

double median_uncertainty(std::vector<double> samples) {
  if (samples.empty()) return 0;
  std::ranges::sort(samples);
  const double middle = quantile(samples, 0.5);
  const double spread = quantile(samples, 0.75) - quantile(samples, 0.25);
  return middle > 0 ? 1.57 * spread / std::sqrt(static_cast<double>(samples.size())) / middle : 0;
}

LineFit fit_line(std::span<const double> xs, std::span<const double> ys) {
  const auto count = static_cast<double>(xs.size());
  const double mean_x = std::accumulate(xs.begin(), xs.end(), 0.0) / count;
  const double mean_y = std::accumulate(ys.begin(), ys.end(), 0.0) / count;
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    xx += (xs[i] - mean_x) * (xs[i] - mean_x);
    xy += (xs[i] - mean_x) * (ys[i] - mean_y);
    yy += (ys[i] - mean_y) * (ys[i] - mean_y);
  }
  const double slope = xy / xx;
  const double unexplained = std::max(yy - slope * xy, 0.0);
  return {mean_y - slope * mean_x, slope, count > 2 ? std::sqrt(unexplained / (count - 2) / xx) : 0};
}

double median(std::vector<double> samples) {
  return summarise(std::move(samples)).median;
}

Summary summarise(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::ranges::sort(samples);
  return {.mean = std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size()),
          .median = quantile(samples, 0.5),
          .p05 = quantile(samples, 0.05),
          .p95 = quantile(samples, 0.95)};
}

}  // namespace motes
