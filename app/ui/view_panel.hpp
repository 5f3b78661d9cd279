#pragma once

#include "app/show/show.hpp"
#include "app/ui/widgets.hpp"
#include "render/window.hpp"

namespace motes::ui {

// The left panel's folds for how the scene is shown, and for recording it.
class ViewPanel {
 public:
  // With no window, its switches are left out.
  ViewPanel(FrameLoop& loop, Show& show, Window* window, Landmarks& landmarks)
      : loop_(&loop), show_(&show), window_(window), landmarks_(&landmarks) {}

  void build();
  void next_paint();

 private:
  [[nodiscard]] std::vector<Paint> paints() const;
  void view_options();
  void record_options();
  void checkbox(const char* label, bool& value, std::string_view help);

  FrameLoop* loop_;
  Show* show_;
  Window* window_;
  Landmarks* landmarks_;
  Recording::Request request_;
};

}  // namespace motes::ui
