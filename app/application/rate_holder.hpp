#pragma once

#include <array>

#include "app/application/count_search.hpp"
#include "app/loop/frame_loop.hpp"

namespace motes {

// Hold 60 fps: sets the count to the most that the running path sustains, and remembers it for each backend.
class RateHolder {
 public:
  struct Held {
    ExecutionConfig execution;
    CountSearch search;
  };

  explicit RateHolder(FrameLoop& loop) : loop_(&loop) {}

  void set_on(bool on);
  [[nodiscard]] bool on() const { return on_; }

  // After every frame.
  void update(const FrameReport& report);

  // For the running scene, by backend.
  [[nodiscard]] const std::array<std::optional<Held>, backend_names.size()>& held() const { return held_; }

 private:
  struct Stretch {
    double begin_ms = 0;
    int unsettled = 3;  // states still to be left out after a change
    int states = 0;
    double steps = 0;
    StageTimes stages;
  };

  CountSearch& follow_changes();
  void set_count(std::int64_t count);

  FrameLoop* loop_;
  bool on_ = false;
  std::string key_;
  SimulationConfig watched_;
  Stretch stretch_;
  std::array<std::optional<Held>, backend_names.size()> held_;
};

}  // namespace motes
