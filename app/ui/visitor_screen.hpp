#pragma once

#include "app/application/application.hpp"
#include "app/ui/thumbnails.hpp"
#include "app/ui/widgets.hpp"

namespace motes::ui {

// What a kiosk shows in place of the panels: a few controls that are large enough for a finger and need no
// hovering, and one sentence.
class VisitorScreen {
 public:
  // In em.
  static constexpr float scenes_width = 19;
  static constexpr float controls_width = 15;

  VisitorScreen(Application& app, Thumbnails& thumbnails, WidgetBounds& widget_bounds);

  // The contents of three panels. The scenes' buttons fill `height`.
  void build_scenes(float height);
  void build_controls();
  void build_sentence() const;

 private:
  void scene_button(const TourStop& stop, ImVec2 size);
  void processor_switch();
  void count_slider();
  void tool_buttons();
  bool button(std::string_view phrase, bool chosen, ImU32 colour, ImVec2 size);
  [[nodiscard]] std::string_view processor_phrase(const ExecutionConfig& execution) const;

  Application* app_;
  const Phrases* phrases_;
  Thumbnails* thumbnails_;
  WidgetBounds* widget_bounds_;
  std::vector<const TourStop*> scenes_;  // the first stop at each of the playlist's scenes
};

}  // namespace motes::ui
