#pragma once

#include "app/ui/column_picker.hpp"
#include "app/ui/controls_panel.hpp"
#include "app/ui/metrics_panel.hpp"
#include "app/ui/pointer.hpp"
#include "app/ui/view_panel.hpp"
#include "render/window.hpp"

namespace motes::ui {

// The panels, and the keys and the mouse.
class Overlay final : public Layer {
 public:
  // With no window it only draws, for offscreen pictures.
  Overlay(FrameLoop& loop, Show& show, Window* window);

  void build() override;
  void draw() override;
  void before_present() override;

  Laboratory& laboratory() { return laboratory_; }
  [[nodiscard]] bool showing_sweep() const { return sweeps_.open; }
  [[nodiscard]] bool visible() const { return show_->settings.overlay; }
  [[nodiscard]] bool showing_gallery() const { return gallery_.open; }
  [[nodiscard]] bool showing_files() const { return files_.is_open(); }
  [[nodiscard]] const Show& show() const { return *show_; }
  [[nodiscard]] bool showing_keys() const { return controls_.showing_keys; }
  [[nodiscard]] const WidgetBounds& widget_bounds() const { return widget_bounds_; }

 private:
  // Dear ImGui, ImPlot and their back ends.
  class Context {
   public:
    explicit Context(Window* window);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

   private:
    Window* window_;
  };

  void begin_frame();
  void take_dropped(const std::string& path);
  [[nodiscard]] bool showing_page() const;
  void close_pages();
  void build_lecture_page();
  void build_panels();
  float build_captions(bool between_panels);
  void build_notice(float bottom);

  // In keys.cpp.
  [[nodiscard]] bool interrupts_tour();
  void handle_keys();
  void handle_window_keys();
  void handle_view_keys();
  void handle_lecture_keys();
  static void build_key_list(float middle);

  Context context_;
  FrameLoop* loop_;
  Show* show_;
  Window* window_;
  WidgetBounds widget_bounds_;
  Laboratory laboratory_;
  Gallery gallery_;
  FilePage files_;
  ColumnPicker columns_;
  ControlsPanel controls_;
  ViewPanel view_;
  Pointer pointer_;
  SweepPanel sweeps_;
  MetricsPanel metrics_;
  float scale_ = 0;
  bool high_contrast_ = false;
  bool vsync_ = true;
};

// One frame of the window, with whatever runs between frames.
void play_frame(FrameLoop& loop, Show& show, Overlay& overlay);

}  // namespace motes::ui
