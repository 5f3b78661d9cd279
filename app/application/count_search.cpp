#include "app/application/count_search.hpp"

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"

namespace motes {
namespace {

constexpr std::int64_t fewest = 500;

std::int64_t tidy(double count) {
  return std::llround(round_to_digits(count, 2));
}

}  // namespace

std::int64_t CountSearch::next(std::int64_t count, const Observation& seen, const Terms& terms) {
  if (seen.rate < 0.95 * target_) {
    // One near miss may be another program's doing.
    return ++misses_ < 2 && seen.rate > 0.8 * target_ ? count : shrink(count, seen.rate, terms);
  }
  misses_ = 0;
  held_ = count;
  ceiling_ *= terms.restarts ? 1 : 1.005;
  const double spare = 0.94 * std::max(seen.rate / target_, 1.0) / std::max(seen.busy, 0.01);
  const double growth = std::min(std::pow(spare, 1 / terms.cost_exponent), terms.restarts ? 4.0 : 1.7);
  const auto now = static_cast<double>(count);
  const double wanted = std::min({now * growth, ceiling_, static_cast<double>(terms.most)});
  return wanted > now * (terms.restarts ? 1.15 : 1.03) ? std::min(tidy(wanted), terms.most) : count;
}

std::int64_t CountSearch::shrink(std::int64_t count, double rate, const Terms& terms) {
  misses_ = 0;
  if (count <= fewest) {
    while (target_ > 10 && rate < 1.1 * target_) target_ = target_ == 60 ? 30 : target_ - 10;
    ceiling_ = std::numeric_limits<double>::infinity();
    return count;
  }
  const double share = std::pow(std::clamp(0.92 * rate / target_, 0.1, 0.9), 1 / terms.cost_exponent);
  ceiling_ = 0.93 * static_cast<double>(count);
  const std::int64_t smaller = std::max(tidy(share * static_cast<double>(count)), fewest);
  if (held_ >= count) held_ = 0;
  return std::max(smaller, held_);
}

}  // namespace motes
