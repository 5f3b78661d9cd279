#pragma once

#include "app/viewport/viewport.hpp"

namespace motes::ui {

// The simulated time, and below it the energies since the start.
void build_energy_plot(const Viewport& viewport, float height);

}  // namespace motes::ui
