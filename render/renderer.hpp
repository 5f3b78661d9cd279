#pragma once

#include <optional>

#include "render/point_renderer.hpp"
#include "render/software_renderer.hpp"
#include "render/sphere_renderer.hpp"

namespace motes {

// Records to picture, in the way that suits the scene's material and this OpenGL.
class Renderer {
 public:
  Renderer(const Surface& surface, gl::Timer& timer, RenderFeatures features);

  // Draws at most `limit` particles. The last picture is reused if nothing has changed, or if CUDA has the
  // records.
  void draw(const VertexBuffers& vertices, const Camera& camera, const RenderStyle& style,
            const Outline& outline, std::int64_t limit);

  // After `draw` has thrown, before it is called again.
  void start_afresh();

  // Gives up what `draw` last tried, and says how it draws now. Nothing if nothing is left.
  std::optional<std::string_view> simplify();

  [[nodiscard]] const char* technique() const { return technique_; }
  [[nodiscard]] std::int64_t drawn() const { return last_.count; }

 private:
  enum class Way : std::uint8_t { points, software, spheres, nothing, lines };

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

  void draw_anew(const VertexBuffers& vertices, const Camera& camera, const Inputs& now);
  PointRenderer& points();
  bool& given_up(Way way) { return given_up_.at(static_cast<std::size_t>(way)); }

  const Surface* surface_;
  gl::Timer* timer_;
  RenderFeatures features_;
  std::array<bool, 5> given_up_{};  // by way
  Way attempt_ = Way::nothing;
  std::optional<PointRenderer> points_;
  std::optional<SoftwareRenderer> software_;
  std::optional<SphereRenderer> spheres_;
  Lines lines_;
  Exposure exposure_;
  Way way_ = Way::nothing;  // of the last picture
  Inputs last_;
  const char* technique_ = "sprites";
};

}  // namespace motes
