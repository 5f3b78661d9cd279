#pragma once

#include <span>

#include "app/lab/chart.hpp"

namespace motes::ui {

// Fills the width. A roomy chart has larger text and titles on its axes.
void show_chart(const char* id, const Chart& chart, float height, bool roomy, float type_size = 1,
                bool legend_beside = false);

struct MachineChart {
  std::string title;      // names the machine
  bool recorded = false;  // it was not measured in this run
  Chart chart;
};

// A grid with a titled cell for each, so that no two machines share an axis.
void show_machine_charts(std::span<const MachineChart> charts, float height, bool roomy);

}  // namespace motes::ui
