#pragma once

#include "app/lab/laboratory.hpp"

// The metrics panel's two plots, each with a sentence under it.
namespace motes::ui {

// A step's time against the count, and the speed-up at the present count.
void build_scaling_plot(const FrameLoop& loop, Laboratory& laboratory, float height);

// The running kernel under this machine's ceilings.
void build_roofline(const FrameLoop& loop, const Laboratory& laboratory, float height);

}  // namespace motes::ui
