#include "app/runner/playback.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

#include "sim/base/timeline.hpp"

namespace motes {

void sleep_until(double ms) {
  std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(ms - now_ms()));
}

void Playback::set_paused(bool paused) {
  if (std::exchange(paused_, paused) != paused) resume_from_now();
}

void Playback::set_fixed_steps(bool fixed) {
  if (std::exchange(fixed_steps_, fixed) != fixed) resume_from_now();
}

void Playback::resume_from_now() {
  pacer_.restart(now_ms());
}

SimulationConfig Playback::with_time_scale(SimulationConfig config) const {
  const auto specs = config.parameters.specs();
  const auto dt = std::ranges::find(specs, "dt", &ParameterSpec::name);
  if (dt != specs.end())
    config.parameters.set("dt",
                          std::max(config.parameters["dt"] * (time_scale / std::ceil(time_scale)), dt->low));
  return config;
}

int Playback::steps_per_frame(const SimulationConfig& config) const {
  constexpr double max_steps = 1e8;
  const auto steps = static_cast<double>(with_time_scale(config).steps_per_frame());
  return static_cast<int>(std::min(steps * std::ceil(time_scale), max_steps));
}

double Playback::steps_per_second(const SimulationConfig& config) const {
  if (!config.plays_series()) return 60.0 * steps_per_frame(config);
  constexpr double least_seconds = 8;  // a short series would be over in a blink
  const auto files = static_cast<double>(config.scene->physics.series->times.size());
  return std::clamp(files / least_seconds, 2.0, 60.0) * steps_per_frame(config);
}

int Playback::take_steps(const SimulationConfig& config, std::optional<double> step_ms, double drawing_ms) {
  if (paused_) {
    const int steps = std::min(single_steps_, 1);
    single_steps_ -= steps;
    return steps;
  }
  const int per_frame = steps_per_frame(config);
  if (fixed_steps_) return per_frame;
  const double rate = steps_per_second(config);
  if (pacer_.due_ms(rate) > now_ms() + 1000.0 / 50) return 0;
  sleep_until(pacer_.due_ms(rate));
  return pacer_.take(now_ms(), rate, step_ms ? affordable_steps(*step_ms, drawing_ms, per_frame) : 1);
}

}  // namespace motes
