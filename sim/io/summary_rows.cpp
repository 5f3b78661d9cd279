#include "sim/io/summary_rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/base/text.hpp"
#include "sim/io/body_table.hpp"

namespace motes {

SummaryLabel summary_label(std::string_view cell) {
  if (cell.size() < 3 || cell.size() > 12 || cell.front() < 'A') return SummaryLabel::none;
  if (cell.back() == ':') cell.remove_suffix(1);
  const std::string label = lower_case(cell);
  if (label == "average" || label == "mean") return SummaryLabel::average;
  constexpr std::array totals{"total", "totals", "subtotal", "grand total", "sum"};
  return std::ranges::find(totals, label) != totals.end() ? SummaryLabel::total : SummaryLabel::none;
}

void SummaryChecker::Sums::add(const Body& body) {
  const auto [position, velocity, mass] = body;
  const std::array values{position.x, position.y, position.z, velocity.x, velocity.y, velocity.z, mass};
  for (std::size_t k = 0; k < values.size(); ++k) {
    sum.at(k) += values.at(k);
    magnitude.at(k) += std::abs(values.at(k));
  }
  ++count;
}

bool SummaryChecker::Sums::match(const Values& values, SummaryLabel label) const {
  if (count == 0) return false;
  // Spreadsheets export rounded numbers.
  const auto near_sum = [&](std::size_t k, double value) {
    return std::abs(value - sum.at(k)) <= 0.01 * magnitude.at(k);
  };
  // Next to the total mass there may be the centre of mass, or any other statistic.
  if (const auto mass = values.back();
      label == SummaryLabel::total && count > 1 && mass > 0.0 && near_sum(values.size() - 1, mass.value_or(0)))
    return true;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (const auto value = values.at(k); value && !near_sum(k, *value) && !near_sum(k, *value * count))
      return false;
  }
  return true;
}

bool SummaryChecker::summarises(const Values& values, SummaryLabel label, std::span<const Body> bodies) {
  for (; visited_ < bodies.size(); ++visited_) {
    if (std::exchange(group_ended_, false)) group_ = {};
    if (!has_finite_values(bodies[visited_])) continue;
    all_.add(bodies[visited_]);
    group_.add(bodies[visited_]);
  }
  return all_.match(values, label) || group_.match(values, label);
}

}  // namespace motes
