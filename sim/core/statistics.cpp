#include "sim/core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace motes {

double quantile(std::span<const double> sorted, double fraction) {
  const double rank = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], rank - std::floor(rank));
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
