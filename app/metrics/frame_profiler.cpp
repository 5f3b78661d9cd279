#include "app/metrics/frame_profiler.hpp"

#include <algorithm>

#include "sim/base/statistics.hpp"

namespace motes {

Work StageBreakdown::work(Stage stage) const {
  Work sum;
  for (const TaskTotal& total : tasks) {
    if (total.task.stage == stage) sum += total.task.work;
  }
  return sum;
}

StageBreakdown breakdown_of(const TimedStep& step) {
  StageBreakdown breakdown{step.stages(), {}};
  add_by_task(breakdown.tasks, step.spans);
  return breakdown;
}

void FrameProfiler::add_spans(std::span<const Span> spans) {
  spans_.insert(spans_.end(), spans.begin(), spans.end());
  if (trace_ != nullptr) trace_->add(spans);
}

void FrameProfiler::add_steps(const StepBatch& batch, bool within_frame) {
  const auto add = [&](std::span<const Span> spans) {
    for (const Span& span : spans) {
      if (within_frame || span.track == Track::window) spans_.push_back(span);
    }
  };
  add(batch.preparation);
  for (const TimedStep& step : batch.steps) {
    add(step.spans);
    if (trace_ != nullptr) trace_->add(step.spans);
  }
  if (!batch.has_new_state()) return;

  frame_has_state_ = true;
  states_.steps += batch.steps.size();
  states_.step_ms.push_back(batch.steps.back().ms() + batch.early_transfer_ms());
  metrics_.long_step.reset();
  // Generating the particles can outlast a frame too, and is no reason to call the step long.
  if (!within_frame && (!batch.reconfigured || batch.steps.back().ms() > 30))
    metrics_.long_step = breakdown_of(batch.steps.back());
}

void FrameProfiler::end_frame(double begin_ms, double end_ms) {
  if (trace_ != nullptr) trace_->add_frame(begin_ms, end_ms);
  pending_frames_.push_back({begin_ms, end_ms});
  // Recorded frames have gaps between them, for encoding, which are not the frame's time.
  if (refresh_ms_ == 0) states_.since_ms = begin_ms;
  if (std::exchange(frame_has_state_, false)) count_state(end_ms);
}

void FrameProfiler::count_state(double now_ms) {
  if (states_.since_ms) {
    ++states_.count;
    const double seconds = (now_ms - *states_.since_ms) / 1000;
    if (seconds * 1000 < refresh_ms_) return;
    metrics_.fps = states_.count / seconds;
    metrics_.steps_per_second = static_cast<double>(states_.steps) / seconds;
  }
  metrics_.step_ms = median(states_.step_ms);
  states_ = {now_ms, 0, 0, {}};
}

std::vector<StageBreakdown> FrameProfiler::collect(double complete_until_ms) {
  std::vector<StageBreakdown> breakdowns;
  for (; !pending_frames_.empty() && pending_frames_.front().end_ms <= complete_until_ms;
       pending_frames_.pop_front()) {
    const PendingFrame frame = pending_frames_.front();
    std::erase_if(spans_, [&](const Span& span) { return span.end_ms < frame.begin_ms; });
    StageBreakdown& breakdown =
        breakdowns.emplace_back(StageBreakdown{attribute_to_stages(spans_, frame.begin_ms, frame.end_ms), {}});
    // A task's figures go to the frame in which it ended.
    const auto ended =
        std::ranges::stable_partition(spans_, [&](const Span& span) { return span.end_ms > frame.end_ms; });
    add_by_task(breakdown.tasks, ended);
    if (frame.begin_ms >= cleared_at_ms_) {
      sum_.stages += breakdown.stages;
      add_by_task(sum_.tasks, ended);
      ++summed_frames_;
    }
    spans_.erase(ended.begin(), ended.end());
    recent_frames_.push_back(breakdown.stages);
    if (recent_frames_.size() > recent_frame_count) recent_frames_.pop_front();
  }
  if (summed_frames_ > 0 && (sum_.ms() >= refresh_ms_ || metrics_.frame.ms() == 0)) update_frame_metrics();
  return breakdowns;
}

void FrameProfiler::update_frame_metrics() {
  const double each = 1.0 / std::exchange(summed_frames_, 0);
  StageBreakdown& frame = metrics_.frame = std::exchange(sum_, {});
  frame.stages = frame.stages * each;
  for (TaskTotal& total : frame.tasks) {
    total.ms *= each;
    total.task.work = total.task.work * each;
  }
  metrics_.redraws_per_second = 1000 / frame.ms();
}

void FrameProfiler::clear_metrics() {
  metrics_ = {};
  states_ = {};
  sum_ = {};
  summed_frames_ = 0;
  cleared_at_ms_ = now_ms();
}

}  // namespace motes
