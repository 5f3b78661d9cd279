#pragma once

#include "app/application/frame_rate_holder.hpp"

namespace motes {

// The user's choices that take more than editing one value of the configuration.
class SimulationControls {
 public:
  SimulationControls(SimulationRunner& runner, FrameRateHolder& holder, NoticeQueue& notices);

  bool relaunch_requested = false;  // the GPU was lost, and the user wants it back

  void set_backend(Backend backend);
  void use_cpu() { set_backend(cpu_backend_); }
  void toggle_processor();

  // These turn off the frame rate holder. Text that is not a count gives a notice.
  void set_count(std::int64_t count);
  void set_count(std::string_view text);

  // Keeps the count if the model stays the same.
  void start_scene(const ScenePointer& scene);

 private:
  SimulationRunner* runner_;
  FrameRateHolder* holder_;
  NoticeQueue* notices_;
  Backend cpu_backend_ = Backend::cpu;  // the one that the switch returns to
};

}  // namespace motes
