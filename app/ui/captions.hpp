#pragma once

#include "app/application/recording.hpp"
#include "app/application/tour.hpp"
#include "app/ui/widgets.hpp"

// The small panels at the bottom of the window.
namespace motes::ui {

// For colours other than the scene's own.
void build_legend(const DisplayedState& shown);

// The counts at which each processor sustains the frame rate, side by side, unless drawing has made them alike.
void build_held_counts(const SimulationRunner& runner, const FrameRateHolder& holder);

void build_tour_caption(const SimulationRunner& runner, const Metrics& metrics, const Tour& tour, bool racing,
                        bool kiosk);
void build_recording_progress(Recording& recording, WidgetBounds& widget_bounds);

}  // namespace motes::ui
