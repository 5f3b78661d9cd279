#pragma once

#include <optional>

#include "render/container_renderer.hpp"
#include "render/gl/surface.hpp"
#include "render/points/point_history.hpp"
#include "render/points/point_renderer.hpp"
#include "render/points/software_renderer.hpp"

namespace motes {

// Draws the vertex buffers with the method that suits the scene's material and this OpenGL implementation.
class Renderer {
 public:
  Renderer(const Surface& surface, gl::Timer& timer, RenderFeatures features);

  // Draws at most `limit` particles. The previous image is reused if nothing has changed, or while CUDA has the
  // vertex buffers mapped. What a fused kernel has splatted is drawn whole, and from the view that it used.
  void draw(const VertexBuffers& vertices, const Camera& camera, const RenderStyle& style,
            const Outline& outline, std::int64_t limit);

  // The view for a GPU to splat `next` for. Empty if this renderer had better be given its vertices.
  [[nodiscard]] std::optional<FusedView> plan_fused(const DisplayedState& next, const Camera& camera,
                                                    SumRoute route) const;

  // The picture is drawn with `scale` times as many pixels per side as its area has, and then enlarged. A
  // change reallocates the render targets.
  static constexpr double min_scale = 0.25;
  void set_scale(double scale);
  [[nodiscard]] double scale() const { return scale_; }

  // The part of the surface to draw into; by default, all of it. The rest is left as it is.
  void set_area(const std::optional<gl::Rect>& area) { area_ = area; }
  [[nodiscard]] gl::Rect area() const;
  [[nodiscard]] gl::Size image_size() const;

  // An upper estimate of what drawing `scene` at the current size would allocate, besides its vertices.
  [[nodiscard]] double unallocated_target_bytes(const Scene& scene) const;

  // Clears OpenGL's errors and frees the renderers. Call it after `draw` has thrown, before drawing again.
  void reset();

  // Disables the method that `draw` last tried, and describes the fallback. Returns nullopt if none is left.
  std::optional<std::string_view> fall_back();

  [[nodiscard]] const char* technique() const { return technique_; }
  [[nodiscard]] std::int64_t drawn() const { return last_.count; }
  [[nodiscard]] const std::vector<GlobeLabel>& labels() const { return history_.featured.labels(); }

 private:
  enum class Method : std::uint8_t { points, software, container, nothing, wireframe };

  struct Inputs {
    std::uint64_t serial = 0;
    glm::mat4 view_projection{};
    gl::Size size;
    RenderStyle style;
    std::int64_t count = 0;
    double time = 0;
    const Scene* scene = nullptr;

    bool operator==(const Inputs&) const = default;
  };

  struct Software {
    SoftwareRenderer renderer;
    gl::Target image;
  };

  [[nodiscard]] double aspect() const;
  void draw_on_cpu(const VertexBuffers& vertices, const DrawParams& params, gl::Size size);
  void redraw(const VertexBuffers& vertices, const Camera& camera, const Inputs& inputs);
  void copy_to_surface(const gl::Rect& to) const;
  PointRenderer& points();
  [[nodiscard]] bool draws_in_container(const Scene& scene) const;
  [[nodiscard]] bool disabled(Method method) const { return disabled_.at(static_cast<std::size_t>(method)); }
  bool& disabled(Method method) { return disabled_.at(static_cast<std::size_t>(method)); }

  const Surface* surface_;
  gl::Timer* timer_;
  RenderFeatures features_;
  double scale_ = 1;
  std::optional<gl::Rect> area_;
  std::array<bool, 5> disabled_{};  // indexed by Method
  Method attempted_ = Method::nothing;
  std::optional<PointRenderer> points_;
  std::optional<Software> software_;
  std::optional<ContainerRenderer> container_;
  Wireframe wireframe_;
  PointHistory history_;
  gl::Buffer staging_;
  Method method_ = Method::nothing;  // that drew the last image
  Inputs last_;
  Material last_material_ = Material::light;
  const char* technique_ = "sprites";
};

}  // namespace motes
