#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "sim/core/body.hpp"

// A spreadsheet's row of totals or averages would be read as a body. Its label proves nothing, since a body
// may be called "average" too, so its numbers are checked against the other rows.
namespace motes {

enum class SummaryLabel : std::uint8_t { none, total, average };

SummaryLabel summary_label(std::string_view cell);

class SummaryChecker {
 public:
  // x, y, z, vx, vy, vz and mass, where the row has them.
  using Values = std::array<std::optional<double>, 7>;

  // Whether the values summarise all of `bodies`, or those since the last summary. From one call to the next,
  // `bodies` may only grow; each is visited once.
  bool summarises(const Values& values, SummaryLabel label, std::span<const Body> bodies);

  // The next body starts a group that may have a subtotal of its own.
  void end_group() { group_ended_ = true; }

 private:
  struct Sums {
    std::array<double, 7> sum{};
    std::array<double, 7> magnitude{};  // the sum of the absolute values, which scales the tolerance
    double count = 0;

    void add(const Body& body);
    [[nodiscard]] bool match(const Values& values, SummaryLabel label) const;
  };

  Sums all_;
  Sums group_;
  std::size_t visited_ = 0;
  bool group_ended_ = false;
};

}  // namespace motes
