#include "app/application/resolution_search.hpp"

#include <utility>

namespace motes {

bool ResolutionSearch::update(const Observation& seen) {
  // Enlarging the picture has a cost too, and particles that crowd into fewer pixels contend for them.
  if (const auto before = std::exchange(draw_ms_before_, std::nullopt);
      before && seen.draw_ms > 0.92 * *before) {
    last_useful_level_ = --level_;
    return true;
  }
  if (!seen.limited_by_drawing || level_ == last_useful_level_ || seen.pixel_ms < 0.15 * seen.frame_budget_ms)
    return false;
  draw_ms_before_ = seen.draw_ms;
  ++level_;
  return true;
}

}  // namespace motes
