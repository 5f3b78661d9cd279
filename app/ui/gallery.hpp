#pragma once

#include <map>

#include "app/loop/frame_loop.hpp"
#include "app/ui/widgets.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes::ui {

// A card for each scene.
class Gallery {
 public:
  Gallery(FrameLoop& loop, WidgetBounds& widget_bounds);

  bool open = false;

  void build();

 private:
  void card(const ScenePointer& scene, ImVec2 size);
  void choose(const ScenePointer& scene);
  void load_pictures();
  void remember_running();

  FrameLoop* loop_;
  WidgetBounds* widget_bounds_;
  std::vector<ScenePointer> scenes_;

  std::map<std::string, gl::Target> pictures_;
};

}  // namespace motes::ui
