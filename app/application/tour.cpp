#include "app/application/tour.hpp"

#include <algorithm>
#include <map>

namespace motes {
namespace {

constexpr double stay_ms = 16'000;
constexpr double switching_stay_ms = 24'000;
constexpr double switch_after_ms = 9'000;

}  // namespace

Tour::Tour(SimulationRunner& runner, ViewControls& view, FrameRateHolder& holder,
           const std::vector<ScenePointer>& scenes, bool kiosk)
    : runner_(&runner), view_(&view), holder_(&holder), kiosk_(kiosk) {
  // Every model's first scene, then every model's second, so that similar scenes are apart.
  std::map<ModelPointer, int> seen;
  std::multimap<int, ScenePointer> rounds;
  for (const ScenePointer& scene : scenes) {
    if (!scene->has_fixed_count()) rounds.emplace(seen[scene->physics.model]++, scene);
  }
  for (const auto& [round, scene] : rounds) stops_.push_back({scene, scene->model().grows_in_place});
}

void Tour::start() {
  running_ = true;
  started_ms_.reset();
}

void Tour::note_input(double now_ms) {
  input_ms_ = now_ms;
  if (!std::exchange(running_, false)) return;
  holder_->set_on(false);
  stop_ = (stop_ + 1) % stops_.size();
}

// With no GPU, the switch is from one scalar thread to all cores with SIMD.
ExecutionConfig Tour::execution_for(bool fast) const {
  const Machine& machine = runner_->capabilities().machine;
  ExecutionConfig execution{.threads = machine.threads, .device = runner_->requested().execution.device};
  if (machine.has_gpu() == fast) execution.backend = fast ? Backend::gpu : Backend::cpu_scalar;
  return runner_->capabilities().nearest_supported(execution);
}

void Tour::arrive(double now_ms) {
  const Stop& stop = stops_[stop_];
  const ExecutionConfig execution = execution_for(!stop.switches);
  runner_->request(make_config(
      stop.scene, default_count(runner_->capabilities(), stop.scene->model(), execution), execution));
  runner_->reset();
  runner_->set_paused(false);
  view_->options = {.style = {.high_contrast = view_->options.style.high_contrast}};
  view_->set_tool(MouseForce::Action::none);
  view_->reset_camera();
  holder_->set_on(stop.switches);
  caption_ = stop.scene->origin.description + ".";
  arrived_ms_ = updated_ms_ = now_ms;
  switched_ = false;
}

void Tour::update(double now_ms) {
  if (kiosk_ && !running_ && (!input_ms_ || now_ms - *input_ms_ >= kiosk_idle_ms)) start();
  if (!running_) return;
  if (!started_ms_) {
    started_ms_ = now_ms;
    arrive(now_ms);
  }
  const double here_ms = now_ms - arrived_ms_;
  const bool switches = stops_[stop_].switches;
  if (here_ms >= (switches ? switching_stay_ms : stay_ms)) {
    stop_ = (stop_ + 1) % stops_.size();
    arrive(now_ms);
    return;
  }
  if (switches && here_ms >= switch_after_ms && !std::exchange(switched_, true)) {
    SimulationConfig config = runner_->requested();
    config.execution = execution_for(true);
    runner_->request(config);
    caption_ = config.execution.on_gpu()
                   ? "Now on the GPU. The count rises for as long as it keeps up."
                   : "Now on every core, with SIMD. The count rises for as long as they keep up.";
  }
  // The camera orbits to one side or the other, and slowly zooms in.
  const double seconds = (now_ms - std::exchange(updated_ms_, now_ms)) / 1000;
  Camera& camera = view_->camera;
  camera.orbit((stop_ % 2 == 0 ? 0.016 : -0.016) * seconds, -0.002 * seconds);
  camera.zoom(0.07 * seconds);
}

}  // namespace motes
