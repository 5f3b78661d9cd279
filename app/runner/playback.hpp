#pragma once

#include <optional>

#include "app/runner/pacer.hpp"
#include "sim/core/scene.hpp"

namespace motes {

// Decides how many steps each frame takes.
class Playback {
 public:
  Playback() { resume_from_now(); }

  double time_scale = 1;

  void set_paused(bool paused);
  void step_once() { ++single_steps_; }

  // With fixed steps, a frame takes the scene's steps whatever the wall clock says.
  void set_fixed_steps(bool fixed);

  // Call after an interruption, so that the lost time is not caught up.
  void resume_from_now();

  // The time scale is rounded up to a whole multiple of the scene's steps, which are shortened to make up for
  // that. A model without `dt` cannot shorten them.
  [[nodiscard]] SimulationConfig with_time_scale(SimulationConfig config) const;
  [[nodiscard]] int steps_per_frame(const SimulationConfig& config) const;

  [[nodiscard]] double steps_per_second(const SimulationConfig& config) const;

  // Sleeps until a step is due, and returns how many to take. `step_ms` is what one costs, if that is known,
  // and `drawing_ms` what the rest of a frame does.
  int take_steps(const SimulationConfig& config, std::optional<double> step_ms, double drawing_ms);

  [[nodiscard]] bool paused() const { return paused_; }
  [[nodiscard]] bool fixed_steps() const { return fixed_steps_; }

 private:
  bool paused_ = false;
  bool fixed_steps_ = false;
  int single_steps_ = 0;
  Pacer pacer_;
};

void sleep_until(double ms);

}  // namespace motes
