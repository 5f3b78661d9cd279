#pragma once

#include <optional>

#include "render/point_renderer.hpp"
#include "render/software_renderer.hpp"
#include "render/sphere_renderer.hpp"

namespace motes {

// Draws the vertex buffers with the method that suits the scene's material and this OpenGL implementation.
class Renderer {
 public:
  Renderer(const Surface& surface, gl::Timer& timer, RenderFeatures features);

  // Draws at most `limit` particles. The previous image is reused if nothing has changed, or while CUDA has the
  // vertex buffers mapped.
  void draw(const VertexBuffers& vertices, const Camera& camera, const RenderStyle& style,
            const Outline& outline, std::int64_t limit);

  // Resets OpenGL's state and frees the renderers. Call it after `draw` has thrown, before drawing again.
  void reset();

  // Disables the method that `draw` last tried, and describes the fallback. Returns nullopt if none is left.
  std::optional<std::string_view> fall_back();

  [[nodiscard]] const char* technique() const { return technique_; }
  [[nodiscard]] std::int64_t drawn() const { return last_.count; }

 private:
  enum class Method : std::uint8_t { points, software, spheres, nothing, lines };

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

  void redraw(const VertexBuffers& vertices, const Camera& camera, const Inputs& inputs);
  PointRenderer& points();
  bool& disabled(Method method) { return disabled_.at(static_cast<std::size_t>(method)); }

  const Surface* surface_;
  gl::Timer* timer_;
  RenderFeatures features_;
  std::array<bool, 5> disabled_{};  // indexed by Method
  Method attempted_ = Method::nothing;
  std::optional<PointRenderer> points_;
  std::optional<SoftwareRenderer> software_;
  std::optional<SphereRenderer> spheres_;
  Lines lines_;
  Exposure exposure_;
  Method method_ = Method::nothing;  // that drew the last image
  Inputs last_;
  const char* technique_ = "sprites";
};

}  // namespace motes
