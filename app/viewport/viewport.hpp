#pragma once

#include <memory>

#include "app/viewport/view_controls.hpp"
#include "render/renderer.hpp"

namespace motes {

// Draws one simulation: it owns the vertex buffers, the renderer and the camera, and falls back to simpler ways
// of drawing when one fails. It needs the surface's OpenGL context to be current.
class Viewport {
 public:
  Viewport(const Surface& surface, gl::Timer& timer, const Capabilities& capabilities, Timing timing,
           NoticeQueue& notices);

  ViewControls controls;

  // The route from a simulation into this viewport's vertex buffers. It must not outlive the viewport.
  std::unique_ptr<VertexOutput> make_output(OnGlThread on_gl_thread);

  void draw();

  // From now on it draws into a part of the surface, with another viewport's camera and style.
  void place(const gl::Rect& area, const Camera& camera, const RenderStyle& style);

  // The picture is drawn with this share of the surface's pixels per side, and then enlarged.
  void set_render_scale(double scale) { renderer_.set_scale(scale); }

  // The next picture has no trails, and its exposure is metered afresh.
  void forget_last_picture() { renderer_.reset(); }

  // Draws all the particles, centred, with another surface's renderer. A fused kernel's image suits only one
  // view, so in that mode `runner`, which must be idle, splats them again into `spare`.
  void draw_with(Renderer& renderer, VertexBuffers& spare, SimulationRunner& runner) const;

  // Draws only some of the particles from now on, if drawing them all took too long in this frame.
  void adjust_draw_limit(const StageBreakdown& frame);

  [[nodiscard]] const DisplayedState& displayed() const { return buffers_.displayed(); }
  [[nodiscard]] double trail_seconds() const;  // 0 without trails
  [[nodiscard]] const Renderer& renderer() const { return renderer_; }
  [[nodiscard]] const Surface& surface() const { return *surface_; }

 private:
  const Surface* surface_;
  NoticeQueue* notices_;
  bool draws_on_device_;
  VertexBuffers buffers_;
  Renderer renderer_;
  std::int64_t draw_limit_;
  bool placed_ = false;
};

}  // namespace motes
