#pragma once

#include "app/application/show.hpp"
#include "app/ui/widgets.hpp"

// What stands under the particles.
namespace motes::ui {

// For colours other than the scene's own.
void build_legend(const FrameLoop& loop);

// The counts that each processor holds, side by side.
void build_held_counts(const FrameLoop& loop, const RateHolder& holder);

void build_tour_caption(const FrameLoop& loop, const Tour& tour);
void build_recording_progress(Recording& recording, WidgetBounds& widget_bounds);

}  // namespace motes::ui
