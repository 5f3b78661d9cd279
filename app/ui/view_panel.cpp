#include "app/ui/view_panel.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace motes::ui {

std::vector<Colouring> ViewPanel::colourings() const {
  std::vector<Colouring> supported;
  for (const Colouring colouring : user_colourings) {
    if (supported_colouring(colouring, loop_->wanted()) == colouring) supported.push_back(colouring);
  }
  return supported;
}

void ViewPanel::next_colouring() {
  Colouring& colouring = loop_->viewer().view.colouring;
  const std::vector<Colouring> all = colourings();
  const auto later = std::ranges::upper_bound(all, supported_colouring(colouring, loop_->wanted()));
  colouring = later == all.end() ? Colouring::scene : *later;
}

void ViewPanel::checkbox(const char* label, bool& value, std::string_view help) {
  ImGui::TableNextColumn();
  ImGui::Checkbox(label, &value);
  mark(*widget_bounds_, label);
  tooltip(help);
}

void ViewPanel::view_options() {
  View& view = loop_->viewer().view;
  const Scene& scene = *loop_->wanted().scene;
  const std::vector<Colouring> all = colourings();
  const std::vector<std::string_view> names =
      names_of(all, [](Colouring colouring) { return name_of(colouring); });
  auto index = static_cast<std::size_t>(
      std::ranges::find(all, supported_colouring(view.colouring, loop_->wanted())) - all.begin());
  if (choose("colour by", index, names)) view.colouring = all[index];
  tooltip("Block, warp and thread show who computed each particle.");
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
    checkbox(
        "Cells", view.cells,
        "The tree's cells of up to a 400th of the bodies, or the grid in which neighbours are looked for.");
  if (scene.view.restart_after > 0)
    checkbox("Replay", view.replay, "Starts the scene again when it has played out.");
  checkbox("Contrast", view.style.high_contrast,
           "Brighter particles and text on pure black, for a washed-out projector.");
  if (window_ != nullptr) {
    bool fullscreen = window_->fullscreen();
    if (!show_->kiosk) checkbox("Fullscreen", fullscreen, "Also F11.");
    window_->set_fullscreen(fullscreen);
    checkbox("Vsync", show_->settings.vsync, "Waits for the display between frames. Without it they may tear.");
  }
  ImGui::EndTable();
}

void ViewPanel::record_options() {
  for (std::size_t k = 0; k < Recording::format_names.size(); ++k) {
    const auto format = static_cast<Recording::Format>(k);
    if (k % 2 == 1) ImGui::SameLine();
    if (choice_button(Recording::format_names.at(k), request_.format == format, muted,
                      {share_of_row(2 - static_cast<int>(k % 2)), 0}))
      request_.format = format;
    mark(*widget_bounds_, Recording::format_names.at(k));
  }
  if (request_.format != Recording::Format::png)
    ImGui::SliderInt("seconds", &request_.seconds, 1, 120, "%d",
                     ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_Logarithmic);

  ImGui::Checkbox("With the overlay", &request_.overlay);
  tooltip("Records the window itself, at its own size.");
  ImGui::BeginDisabled(request_.overlay);
  std::array sides{request_.size.width, request_.size.height};
  ImGui::InputInt2("size", sides.data());
  request_.size = {std::clamp(sides[0], 1, 8192), std::clamp(sides[1], 1, 8192)};
  const ImVec2 size{share_of_row(4), 0};
  for (const auto& [name, height] : {std::pair{"720p", 720}, {"1080p", 1080}, {"4K", 2160}, {"8K", 4320}}) {
    const gl::Size preset{height * 16 / 9, height};
    if (height > 720) ImGui::SameLine();
    if (choice_button(name, request_.size == preset, muted, size)) request_.size = preset;
    mark(*widget_bounds_, name);
  }
  ImGui::EndDisabled();
  ImGui::BeginDisabled(show_->recording.active());
  if (choice_button("Record##start", true, accent, {share_of_row(1), 0})) show_->recording.start(request_);
  ImGui::EndDisabled();
  mark(*widget_bounds_, "start recording");
  tooltip(
      "Into the current folder. The scene takes fixed steps meanwhile, so the result is smooth however slow "
      "this is.");
}

void ViewPanel::build() {
  ImGui::PushItemWidth(-em(5));
  if (fold("View", show_->settings.view_open, *widget_bounds_, "view")) view_options();
  if (!show_->kiosk && fold("Record", show_->settings.record_open, *widget_bounds_, "record")) record_options();
  ImGui::PopItemWidth();
}

}  // namespace motes::ui
