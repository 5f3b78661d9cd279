#pragma once

#include "app/application/show.hpp"
#include "app/ui/widgets.hpp"
#include "render/window.hpp"

namespace motes::ui {

// The left panel's folds for how the scene is shown, and for recording it.
class ViewPanel {
 public:
  // With no window, its switches are left out.
  ViewPanel(FrameLoop& loop, Show& show, Window* window, WidgetBounds& widget_bounds)
      : loop_(&loop), show_(&show), window_(window), widget_bounds_(&widget_bounds) {}

  void build();
  void next_colouring();

 private:
  [[nodiscard]] std::vector<Colouring> colourings() const;
  void view_options();
  void record_options();
  void checkbox(const char* label, bool& value, std::string_view help);

  FrameLoop* loop_;
  Show* show_;
  Window* window_;
  WidgetBounds* widget_bounds_;
  Recording::Request request_;
};

}  // namespace motes::ui
