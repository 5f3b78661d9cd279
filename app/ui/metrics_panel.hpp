#pragma once

#include "app/loop/frame_loop.hpp"

namespace motes::ui {

// The right panel: where the time goes.
void build_metrics(const FrameLoop& loop);

}  // namespace motes::ui
