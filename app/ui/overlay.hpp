#pragma once

#include "app/application/application.hpp"
#include "app/ui/column_picker.hpp"
#include "app/ui/controls_panel.hpp"
#include "app/ui/file_page.hpp"
#include "app/ui/gallery.hpp"
#include "app/ui/metrics_panel.hpp"
#include "app/ui/mouse.hpp"
#include "app/ui/platform_backend.hpp"
#include "app/ui/record_panel.hpp"
#include "app/ui/scene_panel.hpp"
#include "app/ui/sweep_panel.hpp"
#include "app/ui/view_panel.hpp"

namespace motes::ui {

// The Dear ImGui interface: it arranges the panels, gives each the parts of the application that it uses, and
// routes the keys and the mouse.
class Overlay final : public UserInterface {
 public:
  // With no backend, its input is whatever the caller gives to Dear ImGui.
  Overlay(Application& app, PlatformBackend* backend);

  void handle_input() override;
  void lay_out() override;
  void draw() override;

  [[nodiscard]] bool visible() const { return app_->settings.overlay; }
  [[nodiscard]] bool showing_sweep() const { return sweeps_.open; }
  [[nodiscard]] bool showing_gallery() const { return gallery_.open; }
  [[nodiscard]] bool showing_files() const { return files_.is_open(); }
  [[nodiscard]] bool showing_keys() const { return showing_keys_; }
  [[nodiscard]] const WidgetBounds& widget_bounds() const { return widget_bounds_; }

 private:
  // Dear ImGui, ImPlot and their back ends.
  class Context {
   public:
    explicit Context(PlatformBackend* backend);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

   private:
    PlatformBackend* backend_;
  };

  void poll_backend();
  void update_theme();
  void open_dropped(const std::string& path);
  [[nodiscard]] bool showing_page() const;
  void close_pages();
  void build();
  void keep_scene_between_panels(bool panels);
  void build_page();
  void build_side_panels();
  void build_left_panel();
  float build_captions(bool between_panels);

  // In keys.cpp.
  [[nodiscard]] bool interrupts_tour();
  void handle_keys();
  void handle_window_keys();
  void handle_view_keys();
  void handle_lecture_keys();
  static void build_key_list(float middle);

  Context context_;
  Application* app_;
  PlatformBackend* backend_;
  Window* window_;  // null in a browser
  WidgetBounds widget_bounds_;
  Gallery gallery_;
  FilePage files_;
  ColumnPicker columns_;
  ScenePanel scene_;
  ControlsPanel controls_;
  ViewPanel view_;
  RecordPanel record_;
  Mouse mouse_;
  SweepPanel sweeps_;
  MetricsPanel metrics_;
  bool showing_keys_ = false;

  // As last applied.
  float scale_ = 0;
  bool high_contrast_ = false;
  bool vsync_ = true;
};

}  // namespace motes::ui
