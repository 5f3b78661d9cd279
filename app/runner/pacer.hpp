#pragma once

#include <algorithm>
#include <cmath>

namespace motes {

// Steps may use what drawing leaves of a frame at 60 Hz, unless that is next to nothing. The scene's own
// `per_frame` steps may overrun that by half a step, since dropping one of two would halve its speed.
inline int affordable_steps(double step_ms, double drawing_ms, int per_frame) {
  const double spare_ms = drawing_ms < 11 ? 14.5 - drawing_ms : 12;
  const double fitting = std::min(spare_ms / step_ms, 10.0 * per_frame);
  return static_cast<int>(fitting < per_frame ? std::round(fitting) : fitting);
}

// Ties simulated time to the wall clock, so that a scene runs alike at any refresh rate.
class Pacer {
 public:
  // One step is due now, and none for the time before.
  void restart(double now_ms) {
    last_ms_ = now_ms;
    owed_ = 1;
  }

  // When the next step is due. Half a step early, so that a display at the scene's own rate gets one a frame.
  [[nodiscard]] double due_ms(double steps_per_second) const {
    return last_ms_ + (0.5 - owed_) * 1000 / steps_per_second;
  }

  // How many steps to take now: at least one. Steps that cannot be afforded are dropped: slow motion.
  int take(double now_ms, double steps_per_second, int affordable) {
    owed_ += (now_ms - last_ms_) * steps_per_second / 1000;
    last_ms_ = now_ms;
    const double steps =
        std::clamp(std::floor(owed_ + 0.5), 1.0, std::max(1.0, static_cast<double>(affordable)));
    owed_ = std::clamp(owed_ - steps, -0.5, 0.5);
    return static_cast<int>(steps);
  }

 private:
  double last_ms_ = 0;
  double owed_ = 0;
};

}  // namespace motes
