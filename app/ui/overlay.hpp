#pragma once

#include "app/ui/controls_panel.hpp"
#include "app/ui/metrics_panel.hpp"
#include "render/window.hpp"

namespace motes::ui {

// The panels, and the keys and the mouse.
class Overlay final : public Layer {
 public:
  // With no window it only draws, for offscreen pictures.
  Overlay(FrameLoop& loop, std::vector<ScenePointer> scenes, Window* window);

  void build() override;
  void draw() override;
  void before_present() override;

  Laboratory& laboratory() { return laboratory_; }
  [[nodiscard]] bool showing_sweep() const { return sweeps_.open; }
  [[nodiscard]] bool visible() const { return visible_; }
  [[nodiscard]] bool showing_keys() const { return showing_keys_; }
  [[nodiscard]] const Landmarks& landmarks() const { return landmarks_; }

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
  void handle_keys();
  void handle_mouse();
  void build_notice();
  static void build_key_list();
  void save_screenshot();

  Context context_;
  FrameLoop* loop_;
  Window* window_;
  Landmarks landmarks_;
  Laboratory laboratory_;
  ControlsPanel controls_;
  SweepPanel sweeps_;
  MetricsPanel metrics_;
  float zoom_ = 1;
  float scale_ = 0;
  bool visible_ = true;
  bool showing_keys_ = false;
  bool wants_screenshot_ = false;
};

}  // namespace motes::ui
