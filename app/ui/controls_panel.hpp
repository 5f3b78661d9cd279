#pragma once

#include <string>

#include "app/application/show.hpp"
#include "app/ui/file_page.hpp"
#include "app/ui/gallery.hpp"

namespace motes::ui {

// The left panel: what runs, and where.
class ControlsPanel {
 public:
  ControlsPanel(FrameLoop& loop, Show& show, Gallery& gallery, FilePage& files, WidgetBounds& widget_bounds);

  bool showing_keys = false;

  void build();
  void toggle_processor();

 private:
  void scene_chooser();
  void file_buttons();
  void document_details();
  void model_switch();
  void processor_switch();
  void cpu_options();
  void transfer_options();
  void count_slider();
  void hold_switch();
  void playback();
  void set_backend(Backend backend);

  FrameLoop* loop_;
  Show* show_;
  Gallery* gallery_;
  FilePage* files_;
  WidgetBounds* widget_bounds_;
  Backend cpu_backend_ = Backend::cpu;  // the one that the switch returns to
  std::string typed_count_;
  bool typing_ = false;
};

}  // namespace motes::ui
