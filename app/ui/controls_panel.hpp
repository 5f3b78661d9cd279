#pragma once

#include <string>
#include <vector>

#include "app/loop/frame_loop.hpp"
#include "app/ui/widgets.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes::ui {

// The left panel: what runs, and where.
class ControlsPanel {
 public:
  ControlsPanel(FrameLoop& loop, std::vector<ScenePointer> scenes, Landmarks& landmarks);

  void build();
  void toggle_processor();

 private:
  void scene_chooser();
  void model_switch();
  void processor_switch();
  void cpu_options();
  void transfer_options();
  void count_slider();
  void playback();
  void parameters();
  void parameter(const ParameterSpec& spec);
  void set_backend(Backend backend);

  FrameLoop* loop_;
  std::vector<ScenePointer> scenes_;
  Landmarks* landmarks_;
  Backend cpu_backend_ = Backend::cpu;  // the one that the switch returns to
  std::string typed_count_;
  bool typing_ = false;
};

}  // namespace motes::ui
