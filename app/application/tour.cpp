#include "app/application/tour.hpp"

#include <algorithm>
#include <map>

namespace motes {
namespace {

constexpr double stay_ms = 16'000;
constexpr double flipping_stay_ms = 24'000;
constexpr double flip_after_ms = 9'000;

}  // namespace

Tour::Tour(FrameLoop& loop, RateHolder& holder, const std::vector<ScenePointer>& scenes, bool kiosk)
    : loop_(&loop), holder_(&holder), kiosk_(kiosk) {
  // Every model's first scene, then every model's second, so that like does not follow like.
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

// With no GPU, the flip is from one plain thread to all of them with SIMD.
ExecutionConfig Tour::execution_for(bool fast) const {
  const Machine& machine = loop_->capabilities().machine;
  ExecutionConfig execution{.threads = machine.threads, .device = loop_->wanted().execution.device};
  if (machine.has_gpu() == fast) execution.backend = fast ? Backend::gpu : Backend::cpu_scalar;
  return loop_->capabilities().nearest_supported(execution);
}

void Tour::arrive(double now_ms) {
  const Stop& stop = stops_[stop_];
  const ExecutionConfig execution = execution_for(!stop.flips);
  loop_->request(
      make_config(stop.scene, default_count(loop_->capabilities(), stop.scene->model(), execution), execution));
  loop_->restart();
  loop_->set_paused(false);
  Viewer& viewer = loop_->viewer();
  viewer.stop_following();
  viewer.view = {.style = {.high_contrast = viewer.view.style.high_contrast}};
  viewer.camera.go_home();
  holder_->set_on(stop.flips);
  caption_ = stop.scene->origin.description + ".";
  arrived_ms_ = updated_ms_ = now_ms;
  flipped_ = false;
}

void Tour::update(double now_ms) {
  if (kiosk_ && !running_ && (!input_ms_ || now_ms - *input_ms_ >= kiosk_idle_ms)) start();
  if (!running_) return;
  if (!started_ms_) {
    started_ms_ = now_ms;
    arrive(now_ms);
  }
  const double here_ms = now_ms - arrived_ms_;
  const bool flips = stops_[stop_].flips;
  if (here_ms >= (flips ? flipping_stay_ms : stay_ms)) {
    stop_ = (stop_ + 1) % stops_.size();
    arrive(now_ms);
    return;
  }
  if (flips && here_ms >= flip_after_ms && !std::exchange(flipped_, true)) {
    SimulationConfig config = loop_->wanted();
    config.execution = execution_for(true);
    loop_->request(config);
    caption_ = config.execution.on_gpu()
                   ? "Now on the GPU. The count rises for as long as it keeps up."
                   : "Now on every core, with SIMD. The count rises for as long as they keep up.";
  }
  // Round to one side or the other, and slowly in.
  const double seconds = (now_ms - std::exchange(updated_ms_, now_ms)) / 1000;
  Camera& camera = loop_->viewer().camera;
  camera.orbit((stop_ % 2 == 0 ? 0.016 : -0.016) * seconds, -0.002 * seconds);
  camera.zoom(0.07 * seconds);
}

}  // namespace motes
