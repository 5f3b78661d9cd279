#include "app/application/rate_holder.hpp"

#include <algorithm>

namespace motes {

void RateHolder::set_on(bool on) {
  on_ = on;
  key_.clear();
  watched_ = {};
}

void RateHolder::set_count(std::int64_t count) {
  SimulationConfig config = loop_->wanted();
  config.count = count;
  loop_->request(config);
}

// A new path starts from its own count, at once: the other's may be a thousand times too many.
CountSearch& RateHolder::follow_changes() {
  const SimulationConfig config = loop_->wanted();
  if (const std::string key = cost_key(config); key != std::exchange(key_, key)) held_ = {};
  std::optional<Held>& held = held_.at(static_cast<std::size_t>(config.execution.backend));
  // Counts can be compared only at one rate. Software OpenGL needs most of a frame at 60 for no particles at
  // all.
  int target = loop_->capabilities().opengl.software ? 30 : 60;
  for (const auto& one : held_) target = one ? std::min(target, one->search.target()) : target;
  for (auto& one : held_) {
    if (one && one->search.target() != target) one.reset();
  }
  if (!held || held->execution != without_ignored_settings(config.execution))
    held = {without_ignored_settings(config.execution), CountSearch(target)};
  if (watched_.scene && watched_.execution != config.execution) {
    const std::int64_t known = held->search.held();
    // Upwards it goes by itself, which shows the cloud swelling.
    set_count(
        std::min(config.count,
                 known > 0 ? known : default_count(loop_->capabilities(), config.model(), config.execution)));
  }
  if (watched_ != loop_->wanted()) stretch_ = {};
  watched_ = loop_->wanted();
  return held->search;
}

void RateHolder::update(const FrameReport& report) {
  if (!on_ || loop_->wanted().scene->has_fixed_count()) return;
  CountSearch& search = follow_changes();
  const Model& model = watched_.model();
  const CountSearch::Terms terms{
      model.cost_exponent + (model.resolve != nullptr ? 1.0 / 3 : 0),  // for the sub-steps
      !model.grows_in_place, loop_->largest_count() * 8 / 10};
  if (const auto progress = loop_->progress();
      progress && progress->elapsed_ms > 3000 && !loop_->checking_accuracy()) {
    set_count(search.next(watched_.count, {.rate = 0.3, .busy = 1}, terms));
    return;
  }
  if (!loop_->playing() || loop_->running() != watched_) {
    stretch_ = {};
    return;
  }
  if (stretch_.unsettled > 0) {
    stretch_.unsettled -= report.new_state ? 1 : 0;
    stretch_.begin_ms = now_ms();
    return;
  }
  stretch_.states += report.new_state ? 1 : 0;
  stretch_.steps += static_cast<double>(report.step_ms.size());
  for (const StageBreakdown& frame : report.settled) stretch_.stages += frame.stages;
  const double seconds = (now_ms() - stretch_.begin_ms) / 1000;
  if (seconds < (terms.restarts ? 0.6 : 0.25) || !report.new_state || stretch_.stages.total() == 0) return;

  const double rate =
      std::min<double>(stretch_.states, 60 * stretch_.steps / loop_->steps_per_second()) / seconds;
  // What is not drawn is not held.
  const double drawn = static_cast<double>(loop_->renderer().drawn()) / static_cast<double>(watched_.count);
  set_count(search.next(watched_.count,
                        {rate * drawn, 1 - stretch_.stages[Stage::waiting] / stretch_.stages.total()}, terms));
  stretch_ = {.begin_ms = now_ms(), .unsettled = 0, .stages = {}};
}

}  // namespace motes
