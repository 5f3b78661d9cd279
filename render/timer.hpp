#pragma once

#include <deque>
#include <vector>

#include "render/gl.hpp"
#include "sim/base/timeline.hpp"

namespace motes::gl {

// Times OpenGL's work with timestamp queries, which are polled and never waited for. A software renderer
// draws on the CPU, partly inside the calls, so there the steady clock times the work to completion.
class Timer {
 public:
  Timer(bool software, bool enabled) : software_(software), enabled_(enabled) {}

  template <class Commands>
  void time(const Task& task, const Commands& commands) {
    const ProfilerRange range(task.name);
    if (enabled_) begin(task);
    try {
      commands();
    } catch (...) {
      if (enabled_) pending_.pop_back();  // its end will never be asked for
      throw;
    }
    if (enabled_) end();
  }

  // Hands over the spans that have finished.
  void poll(Timeline& timeline);

  // All that was submitted before this time has been handed over.
  [[nodiscard]] double complete_until_ms() const;

 private:
  struct Pending {
    Span submitted;
    Object<Kind::query> begin;
    Object<Kind::query> end;
  };

  void begin(const Task& task);
  void end();

  bool software_;
  bool enabled_;
  std::deque<Pending> pending_;
  std::vector<Pending> spare_;
  double clock_offset_ms_ = 0;
  double calibrated_at_ms_ = 0;
};

}  // namespace motes::gl
