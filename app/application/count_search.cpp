#include "app/application/count_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sim/base/text.hpp"

namespace motes {
namespace {

constexpr std::int64_t min_count = 500;

// One observation can be off by a refresh of the display, so this share of the target is asked of their mean.
constexpr double sustained_share = 0.99;
constexpr std::size_t rates_averaged = 6;

std::int64_t to_two_digits(double count) {
  return std::llround(round_to_digits(count, 2));
}

}  // namespace

std::int64_t CountSearch::next(std::int64_t count, const Observation& seen, const Scaling& scaling) {
  if (seen.rate < 0.95 * target_) {
    // One near miss may be another program's doing.
    return ++misses_ < 2 && seen.rate > 0.8 * target_ ? count : shrink(count, seen.rate, scaling);
  }
  misses_ = 0;
  if (std::exchange(observed_count_, count) != count) rates_.clear();
  if (rates_.size() == rates_averaged) rates_.erase(rates_.begin());
  rates_.push_back(seen.rate);
  const double mean = std::accumulate(rates_.begin(), rates_.end(), 0.0) / static_cast<double>(rates_.size());
  if (mean < sustained_share * target_)
    return rates_.size() < rates_averaged ? count : shrink(count, mean, scaling);
  std::erase_if(sustained_, [&](std::int64_t other) { return other >= count; });
  sustained_.push_back(count);
  ceiling_ *= scaling.restarts ? 1 : 1 + ceiling_growth_;
  const double spare = 0.94 * std::max(seen.rate / target_, 1.0) / std::max(seen.busy, 0.01);
  const double growth = std::min(std::pow(spare, 1 / scaling.cost_exponent), scaling.restarts ? 4.0 : 1.7);
  const auto now = static_cast<double>(count);
  const double wanted = std::min({now * growth, ceiling_, static_cast<double>(scaling.max_count)});
  return wanted > now * (scaling.restarts ? 1.15 : 1.03) ? std::min(to_two_digits(wanted), scaling.max_count)
                                                         : count;
}

std::int64_t CountSearch::shrink(std::int64_t count, double rate, const Scaling& scaling) {
  misses_ = 0;
  rates_.clear();
  if (count <= min_count) {
    while (target_ > 10 && rate < 1.1 * target_) target_ = target_ == 60 ? 30 : target_ - 10;
    ceiling_ = std::numeric_limits<double>::infinity();
    return count;
  }
  const double share = std::pow(std::clamp(0.92 * rate / target_, 0.1, 0.9), 1 / scaling.cost_exponent);
  ceiling_ = 0.93 * static_cast<double>(count);
  // Time that looks spare may not be, such as a slow swap. Each failed attempt to use it makes the next rarer.
  ceiling_growth_ = std::max(ceiling_growth_ / 3, 1e-4);
  const std::int64_t smaller = std::max(to_two_digits(share * static_cast<double>(count)), min_count);
  const std::int64_t known = held() < count ? held() : 0;
  std::erase_if(sustained_, [&](std::int64_t other) { return other >= count; });
  return std::max(smaller, known);
}

}  // namespace motes
