#pragma once

#include "app/show/show.hpp"
#include "app/ui/sweep_panel.hpp"

namespace motes::ui {

// The right panel: where the time goes.
class MetricsPanel {
 public:
  MetricsPanel(const FrameLoop& loop, Show& show, Laboratory& laboratory, SweepPanel& sweeps,
               Landmarks& landmarks)
      : loop_(&loop), show_(&show), laboratory_(&laboratory), sweeps_(&sweeps), landmarks_(&landmarks) {}

  void build();

 private:
  void plot_chooser();

  const FrameLoop* loop_;
  Show* show_;
  Laboratory* laboratory_;
  SweepPanel* sweeps_;
  Landmarks* landmarks_;
  bool asked_for_ceilings_ = false;
  float figures_height_ = 0;  // in em: the most that the bars and the table have needed
};

}  // namespace motes::ui
