#include "app/application/tour.hpp"

#include <algorithm>
#include <cmath>

#include "app/runner/execution_names.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes {

Tour::Tour(SimulationRunner& runner, ViewControls& view, FrameRateHolder& holder, SplitScreen& split_screen,
           Playlist playlist, bool kiosk)
    : runner_(&runner),
      view_(&view),
      holder_(&holder),
      split_screen_(&split_screen),
      playlist_(std::move(playlist)),
      kiosk_(kiosk) {}

void Tour::start() {
  running_ = true;
  started_ms_.reset();
}

void Tour::note_input(double now_ms) {
  input_ms_ = now_ms;
  if (!std::exchange(running_, false)) return;
  holder_->set_on(false);
  split_screen_->stop();
  view_->framing.zoom = 1;
  if (kiosk_) hand_over_to_visitor();
  next_stop();
  while (stop().continues) next_stop();
}

// The tour may be showing the slow backend, or as many particles as can just be stepped without stirring.
void Tour::hand_over_to_visitor() {
  SimulationConfig config = runner_->requested();
  config.execution = named_execution("fast", runner_->capabilities(), config.execution).value();
  if (!config.scene->has_fixed_count() && !config.resumes())
    config.count = default_count(runner_->capabilities(), config.model(), config.execution);
  runner_->request(config);
  view_->options.colouring = Colouring::scene;
}

// Empty if the stop needs a GPU and there is none.
std::vector<ExecutionConfig> Tour::executions_of(const TourStop& stop) const {
  const ExecutionConfig base{.threads = runner_->capabilities().machine.threads,
                             .device = runner_->requested().execution.device};
  std::vector<ExecutionConfig> executions;
  for (const std::string& name : stop.executions) {
    const std::optional<ExecutionConfig> execution = named_execution(name, runner_->capabilities(), base);
    if (!execution) return {};
    executions.push_back(*execution);
  }
  return executions;
}

void Tour::arrive(double now_ms, bool may_continue) {
  while (executions_of(stop()).empty()) next_stop();
  const std::vector<ExecutionConfig> executions = executions_of(stop());
  const Capabilities& capabilities = runner_->capabilities();
  SimulationConfig config = runner_->requested();
  config.execution = executions.back();
  const bool continues = may_continue && stop().continues && config.scene == stop().scene;
  if (!continues) {
    config = make_config(stop().scene, default_count(capabilities, stop().scene->model(), config.execution),
                         config.execution);
    runner_->reset();
    view_->reset_camera();
  }
  if (stop().count > 0) config.count = stop().count;
  runner_->request(config);
  runner_->set_paused(false);
  view_->options = {.colouring = stop().colouring,
                    .style = {.high_contrast = view_->options.style.high_contrast}};
  view_->set_tool(view_->default_tool);
  // Left on, the holder remembers the previous stop's count, and shows the two side by side.
  if (!continues || holder_->on() != stop().hold_fps) holder_->set_on(stop().hold_fps);
  executions.size() == 2 ? split_screen_->start({executions[0], executions[1]}) : split_screen_->stop();
  caption_ = capabilities.machine.has_gpu() ? stop().caption : stop().caption_without_gpu;
  arrived_ms_ = updated_ms_ = now_ms;
}

bool Tour::update(double now_ms) {
  const bool found_idle = kiosk_ && !running_ && (!input_ms_ || now_ms - *input_ms_ >= kiosk_idle_ms);
  if (found_idle) start();
  if (!running_) return false;
  if (!started_ms_) {
    started_ms_ = now_ms;
    arrive(now_ms, false);
  } else if (now_ms - arrived_ms_ >= 1000 * stop().seconds) {
    next_stop();
    arrive(now_ms, true);
  }
  const double share = (now_ms - std::exchange(updated_ms_, now_ms)) / (1000 * stop().seconds);
  const CameraMove& move = stop().camera;
  view_->camera.orbit(-move.yaw_degrees / 180 * share, move.pitch_degrees / 180 * share);
  view_->framing.zoom = std::clamp(view_->framing.zoom * std::pow(move.zoom, share), 0.01, 100.0);
  return found_idle && input_ms_;
}

}  // namespace motes
