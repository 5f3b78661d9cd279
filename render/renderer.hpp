#pragma once

#include <optional>

#include "render/matter.hpp"
#include "render/software_cloud.hpp"
#include "render/starlight.hpp"

namespace motes {

// Records to picture, in the way that suits the scene's material and this OpenGL.
class Renderer {
 public:
  Renderer(const Surface& surface, gl::Timer& timer, Techniques techniques);

  // Draws at most `limit` particles. The last picture is reused if nothing has changed, or if CUDA has the
  // records.
  void draw(const RecordBuffers& records, const Camera& camera, const Style& style, const Outline& outline,
            std::int64_t limit);

  // After `draw` has thrown, before it is called again.
  void start_afresh();

  // Gives up what `draw` last tried, and says how it draws now. Nothing if nothing is left.
  std::optional<std::string_view> simplify();

  [[nodiscard]] const char* technique() const { return technique_; }
  [[nodiscard]] std::int64_t drawn() const { return last_.count; }

 private:
  enum class Way : std::uint8_t { starlight, software, matter, nothing, lines };

  struct Inputs {
    std::uint64_t serial = 0;
    glm::mat4 view_projection{};
    gl::Size size;
    Style style;
    std::int64_t count = 0;
    double time = 0;
    const Scene* scene = nullptr;

    bool operator==(const Inputs&) const = default;
  };

  void draw_anew(const RecordBuffers& records, const Camera& camera, const Inputs& now);
  Starlight& starlight();
  bool& given_up(Way way) { return given_up_.at(static_cast<std::size_t>(way)); }

  const Surface* surface_;
  gl::Timer* timer_;
  Techniques techniques_;
  std::array<bool, 5> given_up_{};  // by way
  Way attempt_ = Way::nothing;
  std::optional<Starlight> starlight_;
  std::optional<SoftwareCloud> software_;
  std::optional<Matter> matter_;
  Lines lines_;
  Exposure exposure_;
  Way way_ = Way::nothing;  // of the last picture
  Inputs last_;
  const char* technique_ = "sprites";
};

}  // namespace motes
