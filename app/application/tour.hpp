#pragma once

#include "app/application/frame_rate_holder.hpp"
#include "app/viewport/view_controls.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes {

// Goes through the scenes unattended, moving the camera and switching processors, until it is interrupted.
class Tour {
 public:
  static constexpr double kiosk_idle_ms = 60'000;

  // In a kiosk it starts by itself, and again when nobody has touched anything for a while.
  Tour(SimulationRunner& runner, ViewControls& view, FrameRateHolder& holder,
       const std::vector<ScenePointer>& scenes, bool kiosk);

  void start();
  void note_input(double now_ms);

  // Call once per frame.
  void update(double now_ms);

  [[nodiscard]] bool running() const { return running_; }
  [[nodiscard]] double running_ms(double now_ms) const { return now_ms - started_ms_.value_or(now_ms); }
  [[nodiscard]] const std::string& caption() const { return caption_; }

 private:
  struct Stop {
    ScenePointer scene;
    bool switches = false;
  };

  void arrive(double now_ms);
  [[nodiscard]] ExecutionConfig execution_for(bool fast) const;

  SimulationRunner* runner_;
  ViewControls* view_;
  FrameRateHolder* holder_;
  bool kiosk_;
  std::vector<Stop> stops_;
  std::size_t stop_ = 0;
  bool running_ = false;
  bool switched_ = false;
  std::optional<double> started_ms_;
  std::optional<double> input_ms_;
  double arrived_ms_ = 0;
  double updated_ms_ = 0;
  std::string caption_;
};

}  // namespace motes
