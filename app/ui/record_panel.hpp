#pragma once

#include "app/application/recording.hpp"
#include "app/ui/widgets.hpp"

namespace motes::ui {

// The left panel's section for screenshots and videos.
class RecordPanel {
 public:
  RecordPanel(Recording& recording, WidgetBounds& widget_bounds)
      : recording_(&recording), widget_bounds_(&widget_bounds) {}

  void build();

 private:
  Recording* recording_;
  WidgetBounds* widget_bounds_;
  Recording::Request request_;
};

}  // namespace motes::ui
