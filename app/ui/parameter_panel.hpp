#pragma once

#include "app/loop/frame_loop.hpp"
#include "app/ui/widgets.hpp"

namespace motes::ui {

// The left panel's fold for the precision, the threads or the block size, and the model's own parameters.
void build_parameters(FrameLoop& loop, bool& open, WidgetBounds& widget_bounds);

}  // namespace motes::ui
