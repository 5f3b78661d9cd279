#pragma once

#include "app/application/show.hpp"
#include "app/ui/sweep_panel.hpp"

namespace motes::ui {

// The right panel: where the time goes.
class MetricsPanel {
 public:
  MetricsPanel(const FrameLoop& loop, Show& show, Laboratory& laboratory, SweepPanel& sweeps,
               WidgetBounds& widget_bounds)
      : loop_(&loop),
        show_(&show),
        laboratory_(&laboratory),
        sweeps_(&sweeps),
        widget_bounds_(&widget_bounds) {}

  void build();

 private:
  void plot_chooser();

  const FrameLoop* loop_;
  Show* show_;
  Laboratory* laboratory_;
  SweepPanel* sweeps_;
  WidgetBounds* widget_bounds_;
  bool asked_for_ceilings_ = false;
  float figures_height_ = 0;  // in em: the most that the bars and the table have needed
};

}  // namespace motes::ui
