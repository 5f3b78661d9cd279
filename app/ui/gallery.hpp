#pragma once

#include "app/application/simulation_controls.hpp"
#include "app/ui/thumbnails.hpp"
#include "app/ui/widgets.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes::ui {

// A card for each scene.
class Gallery {
 public:
  Gallery(const SimulationRunner& runner, SimulationControls& controls, std::vector<ScenePointer> scenes,
          Thumbnails& thumbnails, WidgetBounds& widget_bounds);

  bool open = false;

  void build();

 private:
  void card(const ScenePointer& scene, ImVec2 size);
  void remember_running();

  const SimulationRunner* runner_;
  SimulationControls* controls_;
  Thumbnails* thumbnails_;
  WidgetBounds* widget_bounds_;
  std::vector<ScenePointer> scenes_;
};

}  // namespace motes::ui
