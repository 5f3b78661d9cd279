#pragma once

#include "app/application/documents.hpp"
#include "app/application/tour.hpp"
#include "app/ui/widgets.hpp"

namespace motes::ui {

// The top of the left panel: the scene, its file and its model.
class ScenePanel {
 public:
  // The page that the user asked for.
  enum class Request : std::uint8_t { none, open, save, keys, gallery };

  ScenePanel(SimulationRunner& runner, const ModelRegistry& models, Documents& documents, Tour& tour,
             WidgetBounds& widget_bounds)
      : runner_(&runner),
        models_(&models),
        documents_(&documents),
        tour_(&tour),
        widget_bounds_(&widget_bounds) {}

  Request build();

 private:
  void file_buttons(Request& request);
  void scene_chooser(Request& request);
  void document_details();
  void model_switch();

  SimulationRunner* runner_;
  const ModelRegistry* models_;
  Documents* documents_;
  Tour* tour_;
  WidgetBounds* widget_bounds_;
};

}  // namespace motes::ui
