#include "app/ui/mouse.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"

namespace motes::ui {
namespace {

constexpr float force_radius = 0.16F;  // in window heights

// The movement that brought the pointer to where a button went down is not part of the drag.
bool dragging(ImGuiMouseButton button) {
  return ImGui::IsMouseDown(button) && !ImGui::IsMouseClicked(button);
}

}  // namespace

void Mouse::handle() {
  const ImGuiIO& io = ImGui::GetIO();
  ViewControls& view = viewport_->controls;
  view.mouse_force = {};
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) pressed_here_ = !io.WantCaptureMouse;
  if (io.WantCaptureMouse || io.DisplaySize.y < 1 || !ImGui::IsMousePosValid()) return;

  const Ray ray = view.ray_through(io.MousePos.x / io.DisplaySize.x, io.MousePos.y / io.DisplaySize.y,
                                   io.DisplaySize.x / io.DisplaySize.y);
  const double right = io.MouseDelta.x / io.DisplaySize.y;
  const double down = io.MouseDelta.y / io.DisplaySize.y;
  if (dragging(ImGuiMouseButton_Right) || dragging(ImGuiMouseButton_Middle) ||
      (dragging(ImGuiMouseButton_Left) && io.KeyShift)) {
    if (right != 0 || down != 0) view.stop_following();
    view.camera.pan(right, down);
  } else if (view.tool() != MouseForce::Action::none) {
    const bool held = pressed_here_ && ImGui::IsMouseDown(ImGuiMouseButton_Left);
    if (held)
      view.mouse_force = {view.tool(), ray, force_radius * view.camera.distance() / Camera::focal_length};
    ImGui::GetBackgroundDrawList()->AddCircle(io.MousePos, force_radius * io.DisplaySize.y,
                                              with_alpha(accent, held ? 150 : 60), 96, em(0.1F));
  } else if (dragging(ImGuiMouseButton_Left)) {
    view.camera.orbit(right, down);
  } else if (pressed_here_ && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
             io.MouseDragMaxDistanceSqr[0] < 16) {
    view.pick(ray);
  }
  view.camera.zoom(io.MouseWheel);
}

void Mouse::mark_followed() const {
  const ViewControls& view = viewport_->controls;
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  if (!view.followed() || screen.y < 1) return;
  const glm::vec4 clip = view.camera.view_projection(screen.x / screen.y) *
                         glm::vec4(to_glm(view.to_world(view.followed()->position)), 1);
  if (!(clip.w > 0)) return;
  const ImVec2 at{(0.5F + 0.5F * clip.x / clip.w) * screen.x, (0.5F - 0.5F * clip.y / clip.w) * screen.y};
  const float radius =
      em(0.6F) + static_cast<float>(viewport_->displayed().radius * Camera::focal_length) * screen.y / clip.w;
  ImGui::GetBackgroundDrawList()->AddCircle(at, radius, ink, 0, em(0.26F));
  ImGui::GetBackgroundDrawList()->AddCircle(at, radius, caution, 0, em(0.13F));
}

void Mouse::describe(const FollowedParticle& followed) {
  const std::vector<std::int64_t>& own_ids = viewport_->displayed().scene->origin.ids;
  const auto place = static_cast<std::size_t>(followed.id);
  ImGui::AlignTextToFramePadding();
  text("Particle " + format_count(place < own_ids.size() ? own_ids[place] : followed.id), caution);
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - em(5));
  if (ImGui::Button("Unfollow", {em(5), 0})) viewport_->controls.stop_following();
  const Font font(0.9F, false);
  if (!ImGui::BeginTable("particle", 4, ImGuiTableFlags_SizingStretchSame)) return;
  const auto row = [](std::string_view name, const std::optional<Vec3d>& vector, std::string_view help) {
    ImGui::TableNextColumn();
    text(name, muted);
    tooltip(help);
    for (const auto axis : {&Vec3d::x, &Vec3d::y, &Vec3d::z}) {
      ImGui::TableNextColumn();
      right_aligned(vector ? fmt::format("{:#.3g}", (*vector).*axis) : "\u2013");
    }
  };
  row("position", followed.body.position, "x, y and z, in the scene's units. Only this particle is read back.");
  row("velocity", followed.body.velocity, "In the scene's units of length per unit of time.");
  row("force", followed.force,
      "All forces together: the mass times the last step's change of velocity, divided by its duration.");
  ImGui::EndTable();
}

void Mouse::build_toolbar() {
  const ImVec2 size{share_of_row(4), 0};
  for (std::size_t k = 0; k < tool_names.size(); ++k) {
    if (k > 0) ImGui::SameLine();
    if (choice_button(tool_names.at(k), static_cast<std::size_t>(viewport_->controls.tool()) == k, accent,
                      size))
      viewport_->controls.set_tool(static_cast<MouseForce::Action>(k));
    mark(*widget_bounds_, tool_names.at(k));
    tooltip(k == 0 ? "Drag to orbit, or click a particle to follow it."
                   : "Hold the left button over the particles.");
  }
  if (const std::optional<FollowedParticle> followed = viewport_->controls.followed()) describe(*followed);
}

}  // namespace motes::ui
