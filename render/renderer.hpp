#pragma once

#include <optional>
#include <vector>

#include "render/camera.hpp"
#include "render/matter.hpp"
#include "render/software_cloud.hpp"
#include "render/timer.hpp"

namespace motes {

// Records to picture: particles into an HDR image, its glow, then tone mapping onto the surface.
class Renderer {
 public:
  Renderer(const Surface& surface, gl::Timer& timer, Techniques techniques);

  // Draws at most `limit` particles. The HDR image is reused if nothing has changed, or if CUDA has the
  // records.
  void draw(const RecordBuffers& records, const Camera& camera, std::int64_t limit);

  [[nodiscard]] const char* technique() const { return technique_; }
  [[nodiscard]] std::int64_t drawn() const { return last_.count; }

 private:
  struct Inputs {
    std::uint64_t serial = 0;
    glm::mat4 view_projection{};
    std::int64_t count = 0;
    double time = 0;
  };

  void resize(gl::Size size);
  void draw_particles(const CloudView& view, float radius, const Inputs& now);
  void draw_trails(CloudView view, float radius, float kept);
  void draw_glow() const;
  void compose() const;

  const Surface* surface_;
  gl::Timer* timer_;
  Techniques techniques_;
  std::optional<Matter> matter_;
  gl::Object<gl::Kind::vertex_array> no_vertices_;
  SpritePass sprites_;
  std::optional<SplatPass> splats_;
  std::optional<SoftwareCloud> software_;
  bool in_software_ = false;  // where the last picture is
  gl::Program blur_{"screen.vert", "blur.frag"};
  gl::Program compose_{"screen.vert", "compose.frag"};

  gl::Target light_{{1, 1}, GL_RGBA32F};
  std::optional<gl::Target> trails_;
  std::vector<gl::Target> glow_;  // each half the size of the one before
  Inputs last_;
  const char* technique_ = "sprites";
};

}  // namespace motes
