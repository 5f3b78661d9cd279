#pragma once

#include "app/ui/widgets.hpp"
#include "app/viewport/viewport.hpp"

namespace motes::ui {

// The mouse over the particles: it moves the camera, picks a particle to follow, or acts on them.
class Mouse {
 public:
  static constexpr std::array<std::string_view, 4> tool_names{"Orbit", "Attract", "Repel", "Stir"};

  Mouse(Viewport& viewport, WidgetBounds& widget_bounds)
      : viewport_(&viewport), widget_bounds_(&widget_bounds) {}

  void handle();

  // The row of tools, and the followed particle's figures under it.
  void build_toolbar();

  // Draws a ring around the followed particle.
  void mark_followed() const;

 private:
  void describe(const FollowedParticle& followed);

  Viewport* viewport_;
  WidgetBounds* widget_bounds_;
  bool pressed_here_ = false;
};

}  // namespace motes::ui
