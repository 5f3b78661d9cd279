#include "app/ui/view_panel.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace motes::ui {

void ViewPanel::checkbox(const char* label, bool& value, std::string_view help) {
  ImGui::TableNextColumn();
  ImGui::Checkbox(label, &value);
  mark(*widget_bounds_, label);
  tooltip(help);
}

void ViewPanel::build(const SimulationConfig& config) {
  ViewOptions& view = *view_;
  const Scene& scene = *config.scene;
  const std::vector<Colouring> all = available_colourings(config);
  const std::vector<std::string_view> names = names_of(all);
  auto index = static_cast<std::size_t>(std::ranges::find(all, supported_colouring(view.colouring, config)) -
                                        all.begin());
  if (choose("colour by", index, names)) view.colouring = all[index];
  tooltip("Block, warp and thread show which of them computed each particle.");
  auto scale = static_cast<float>(view.time_scale);
  if (ImGui::SliderFloat("time scale", &scale, 0.05F, 8, "%.2f\u00d7",
                         ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp))
    view.time_scale = std::abs(scale - 1) < 0.06F ? 1 : scale;
  tooltip("Slower takes shorter steps; faster takes more of them.");

  if (!ImGui::BeginTable("switches", 2)) return;
  if (scene.view.look.material == Material::light)
    checkbox("Trails", view.style.trails, "Particles leave a fading trace.");
  if (scene.view.look.material == Material::water)
    checkbox("Particles", view.style.water_particles, "Shows the water's particles in place of its surface.");
  if (scene.model().has_cells)
    checkbox("Cells", view.cells,
             "Shows the octree's cells that hold up to 1/400 of the bodies, or the cell list's grid.");
  if (scene.view.restart_after > 0) checkbox("Replay", view.replay, "Resets the scene when it has played out.");
  checkbox("Rewind", view.rewind, "Keeps recent states for the timeline under the picture.");
  checkbox("Contrast", view.style.high_contrast,
           "Brighter particles and text on pure black, for a washed-out projector.");
  if (window_ != nullptr) {
    bool fullscreen = window_->fullscreen();
    checkbox("Fullscreen", fullscreen, "Also F11.");
    window_->set_fullscreen(fullscreen);
    checkbox("Vsync", settings_->vsync, "Waits for the display between frames. Without it they may tear.");
  }
  ImGui::EndTable();
}

}  // namespace motes::ui
