#include "render/timer.hpp"

namespace motes::gl {

void Timer::begin(const Task& task) {
  if (spare_.empty()) spare_.emplace_back();
  Pending& entry = pending_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  entry.submitted = {task, Track::window, now_ms()};
  if (!software_) glQueryCounter(entry.begin.name(), GL_TIMESTAMP);
}

void Timer::end() {
  Pending& entry = pending_.back();
  software_ ? glFinish() : glQueryCounter(entry.end.name(), GL_TIMESTAMP);
  entry.submitted.end_ms = now_ms();
  check(entry.submitted.task.name);
}

void Timer::poll(Timeline& timeline) {
  // The CPU and GPU clocks drift apart, so recalibrate every second. Reading GL_TIMESTAMP does not stall.
  if (!software_ && now_ms() - calibrated_at_ms_ > 1000) {
    GLint64 nanoseconds = 0;
    glGetInteger64v(GL_TIMESTAMP, &nanoseconds);
    calibrated_at_ms_ = now_ms();
    clock_offset_ms_ = calibrated_at_ms_ - static_cast<double>(nanoseconds % (GLint64{1} << 52)) * 1e-6;
  }
  const auto timestamp_ms = [&](const Object<Kind::query>& query) {
    GLint64 nanoseconds = 0;
    glGetQueryObjecti64v(query.name(), GL_QUERY_RESULT, &nanoseconds);
    // Some drivers count from 1970, which would exceed the precision of a double.
    return static_cast<double>(nanoseconds % (GLint64{1} << 52)) * 1e-6 + clock_offset_ms_;
  };
  for (; !pending_.empty(); pending_.pop_front()) {
    Pending& entry = pending_.front();
    if (software_) {
      timeline.add(entry.submitted);
    } else {
      GLint available = GL_FALSE;
      glGetQueryObjectiv(entry.end.name(), GL_QUERY_RESULT_AVAILABLE, &available);
      if (available == GL_FALSE) break;
      timeline.add({entry.submitted.task, Track::opengl, timestamp_ms(entry.begin), timestamp_ms(entry.end)});
    }
    spare_.push_back(std::move(entry));
  }
  check("reading timer queries");
}

double Timer::complete_until_ms() const {
  return pending_.empty() ? now_ms() : pending_.front().submitted.begin_ms;
}

}  // namespace motes::gl
