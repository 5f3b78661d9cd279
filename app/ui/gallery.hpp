#pragma once

#include <map>

#include "app/application/simulation_controls.hpp"
#include "app/ui/widgets.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes::ui {

// A card for each scene.
class Gallery {
 public:
  Gallery(const SimulationRunner& runner, SimulationControls& controls, std::vector<ScenePointer> scenes,
          WidgetBounds& widget_bounds);

  bool open = false;

  void build();

 private:
  void card(const ScenePointer& scene, ImVec2 size);
  void load_thumbnails();
  void remember_running();

  const SimulationRunner* runner_;
  SimulationControls* controls_;
  WidgetBounds* widget_bounds_;
  std::vector<ScenePointer> scenes_;

  std::map<std::string, gl::Target> thumbnails_;
};

}  // namespace motes::ui
