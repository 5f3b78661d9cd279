#pragma once

#include "app/runner/simulation_runner.hpp"
#include "app/ui/widgets.hpp"

namespace motes::ui {

// The notices that are due to be shown, one under the other.
void build_notices(NoticeQueue& notices, SimulationRunner& runner, WidgetBounds& widget_bounds);

}  // namespace motes::ui
