#pragma once

#include "render/points/point_history.hpp"
#include "render/points/software_renderer.hpp"
#include "render/scenery/shape_records.hpp"
#include "web/engine/host.hpp"
#include "web/engine/page_output.hpp"
#include "web/engine/software_spheres.hpp"

namespace motes::web {

// One simulation's picture. It prepares a frame for the WGSL renderer in web/src/render, or else draws on the
// CPU.
class Picture {
 public:
  Picture() = default;
  ~Picture() { renderer_.call<void>("destroy"); }
  Picture(const Picture&) = delete;
  Picture& operator=(const Picture&) = delete;

  [[nodiscard]] std::unique_ptr<VertexOutput> make_output(const Machine& machine, Upload upload) const {
    return std::make_unique<PageOutput>(vertices_, &machine, upload);
  }

  void on_queued(std::function<void(const StepContext&)> call) { vertices_->on_queued = std::move(call); }

  // Reads back the few particles that are drawn individually. It may wait for the GPU. Without it, `draw` takes
  // them from the frame before.
  void read_first_vertices();

  // `area` is part of the canvas, from its top left corner.
  void draw(const Camera& camera, const RenderStyle& style, const gl::Rect& area);

  // Even while nothing moves, until its exposure has been metered.
  [[nodiscard]] bool wants_redraw() const { return redraws_left_ > 0; }

  [[nodiscard]] bool is_on_gpu() const { return vertices_->on_gpu.bytes() > 0; }
  [[nodiscard]] const DisplayedState& displayed() const { return vertices_->displayed; }
  [[nodiscard]] const std::vector<GlobeLabel>& labels() const { return history_.featured.labels(); }

 private:
  void adapt_exposure(const DrawParams& params);
  void describe_points(const DrawParams& params, float decay, val& frame);
  void describe_container(const ContainerView& view, val& frame);
  static void show_pixels(std::span<const std::uint32_t> pixels, int row_length, const gl::Rect& area);

  std::shared_ptr<PageVertices> vertices_ = std::make_shared<PageVertices>();
  val renderer_ = host().call<val>("makeRenderer");
  std::vector<ParticleVertex> first_;
  std::uint64_t first_serial_ = 0;
  PointHistory history_;
  float gain_ = 1;
  bool was_adapted_ = true;
  int redraws_left_ = 0;
  ShapeRecords shapes_;
  std::vector<std::shared_ptr<const SolidGeometry>>
      forms_;  // that the renderer has, for each of the scene's solids
  SoftwareRenderer software_points_;
  SoftwareSpheres software_spheres_;
};

}  // namespace motes::web
