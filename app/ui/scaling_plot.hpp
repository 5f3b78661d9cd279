#pragma once

#include "app/loop/frame_loop.hpp"

namespace motes::ui {

// A step's time against the count, and under it the speed-up at the present count.
void build_scaling_plot(const FrameLoop& loop, float height);

}  // namespace motes::ui
