#include "app/ui/body_labels.hpp"

#include <algorithm>

#include "app/ui/widgets.hpp"

namespace motes::ui {

void build_body_labels(const Renderer& renderer, gl::Size surface) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  const glm::vec2 scale = glm::vec2(display.x, display.y) / glm::vec2(surface.width, surface.height);
  const gl::Rect area = renderer.area();
  const glm::vec2 size = glm::vec2(area.size.width, area.size.height) * scale;
  const glm::vec2 corner = glm::vec2(area.x, surface.height - area.y - area.size.height) * scale;
  const Font font(0.9F, false);
  ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
  std::vector<std::pair<glm::vec2, glm::vec2>> taken;
  for (const GlobeLabel& label : renderer.labels()) {
    const ImVec2 extent = ImGui::CalcTextSize(label.name.c_str());
    const float clearance = 0.75F * label.radius * size.y + em(0.2F);
    const glm::vec2 low = corner + label.centre * size + glm::vec2(clearance, -clearance - extent.y);
    const glm::vec2 high = low + glm::vec2(extent.x, extent.y);
    // The largest globes come first, and keep their labels where two would overlap.
    const auto overlaps = [&](const auto& other) {
      return low.x < other.second.x && other.first.x < high.x && low.y < other.second.y &&
             other.first.y < high.y;
    };
    if (std::ranges::any_of(taken, overlaps)) continue;
    taken.emplace_back(low, high);
    // Invisible against the sky, but it keeps a name readable on a star's glow.
    canvas.AddRectFilled({low.x - em(0.25F), low.y}, {high.x + em(0.25F), high.y + 1}, with_alpha(ink, 150),
                         em(0.25F));
    canvas.AddText({low.x, low.y}, with_alpha(bright, 220), label.name.c_str());
  }
}

}  // namespace motes::ui
