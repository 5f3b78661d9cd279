#pragma once

#include "app/lab/chart.hpp"

namespace motes::ui {

// Fills the width. A roomy chart has larger text and titles on its axes.
void show_chart(const char* id, const Chart& chart, float height, bool roomy, float type_size = 1);

}  // namespace motes::ui
