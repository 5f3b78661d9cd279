#pragma once

#include "app/loop/frame_loop.hpp"
#include "app/ui/widgets.hpp"

namespace motes::ui {

// The mouse over the particles: it moves the camera, picks a particle to follow, or acts on them.
class Pointer {
 public:
  static constexpr std::array<std::string_view, 4> tool_names{"Orbit", "Attract", "Repel", "Stir"};

  Pointer(FrameLoop& loop, WidgetBounds& widget_bounds) : loop_(&loop), widget_bounds_(&widget_bounds) {}

  MouseForce::Action tool = MouseForce::Action::none;

  void handle();

  // The row of tools, and the followed particle's figures under it.
  void build_toolbar();

 private:
  void mark_followed() const;
  void describe(const FollowedParticle& followed);

  FrameLoop* loop_;
  WidgetBounds* widget_bounds_;
  bool pressed_here_ = false;
};

}  // namespace motes::ui
