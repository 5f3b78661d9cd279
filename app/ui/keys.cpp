// What each key does, and the list that says so.
#include <imgui_internal.h>

#include <array>

#include "app/ui/overlay.hpp"

namespace motes::ui {
namespace {

constexpr std::array<std::array<std::string_view, 2>, 22> key_list{
    {{"G", "CPU or GPU"},
     {"Space", "Pause"},
     {".", "One step"},
     {"R", "Reset the scene"},
     {"Tab", "Scenes"},
     {"Ctrl O, Ctrl S", "Open, save"},
     {"T", "Tour"},
     {"L, PageDown, PageUp", "Lessons, and their slides"},
     {"S", "Run a sweep"},
     {"Esc", "Cancel a sweep, or go back"},
     {"1, 2, 3, 4", "Orbit, attract, repel, stir"},
     {"Drag, click", "Orbit, follow a particle"},
     {"Right-drag, Shift-drag", "Pan"},
     {"Wheel", "Zoom"},
     {"C", "Reset the camera"},
     {"F", "Frame all"},
     {"V", "Next colouring"},
     {"H", "Hide the overlay"},
     {"Ctrl +, Ctrl -, Ctrl 0", "Size of the overlay"},
     {"F11", "Fullscreen"},
     {"F12", "Save a screenshot"},
     {"Ctrl Q", "Quit"}}};

bool typed(ImWchar character) {
  return ImGui::GetIO().InputQueueCharacters.contains(character);
}

bool pressed(ImGuiKey key) {
  return ImGui::IsKeyPressed(key, false);
}

// In a slow frame, Ctrl's release can arrive together with the key that it was held for.
bool with_ctrl() {
  return ImGui::GetIO().KeyCtrl || ImGui::IsKeyReleased(ImGuiMod_Ctrl);
}

}  // namespace

// The input that ends a tour does nothing else.
bool Overlay::interrupts_tour() {
  const ImGuiIO& io = ImGui::GetIO();
  Tour& tour = app_->tour;
  const bool touring = tour.running();
  // Whoever started it may still be moving the mouse.
  const bool settling = touring && tour.running_ms(now_ms()) < 1500;
  bool input =
      !settling && (std::abs(io.MouseDelta.x) + std::abs(io.MouseDelta.y) > 3 || ImGui::IsAnyMouseDown());
  for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_NamedKey_END; ++key)
    input = input || pressed(static_cast<ImGuiKey>(key));
  if (input) tour.note_input(now_ms());
  if (tour.running()) {
    close_pages();
    showing_keys_ = false;
  }
  return touring;
}

void Overlay::handle_window_keys() {
  const ImGuiIO& io = ImGui::GetIO();
  const bool kiosk = app_->kiosk;
  if (pressed(ImGuiKey_F12) && !kiosk)
    app_->recording.start({.format = Recording::Format::png, .overlay = true});
  if (pressed(ImGuiKey_F11) && !kiosk && window_ != nullptr) window_->set_fullscreen(!window_->fullscreen());
  if (with_ctrl() && pressed(ImGuiKey_Q) && window_ != nullptr) window_->close();
  if (io.WantTextInput) return;
  if (with_ctrl()) {
    float& zoom = app_->settings.ui_scale;
    if (pressed(ImGuiKey_Equal) || pressed(ImGuiKey_KeypadAdd)) zoom = std::min(zoom * 1.1F, 2.0F);
    if (pressed(ImGuiKey_Minus) || pressed(ImGuiKey_KeypadSubtract)) zoom = std::max(zoom / 1.1F, 0.5F);
    if (pressed(ImGuiKey_0)) zoom = 1;
  }
}

void Overlay::handle_keys() {
  const ImGuiIO& io = ImGui::GetIO();
  const bool kiosk = app_->kiosk;
  handle_window_keys();
  if (files_.is_open() || app_->documents.question) {
    if (pressed(ImGuiKey_Escape)) close_pages();
    return;
  }
  if (with_ctrl() && !kiosk && pressed(ImGuiKey_O)) files_.show(FilePage::Mode::open);
  if (with_ctrl() && !kiosk && pressed(ImGuiKey_S)) files_.show(FilePage::Mode::save);
  if (io.WantTextInput || with_ctrl()) return;
  if (pressed(ImGuiKey_L) && !kiosk) app_->lecture.open();
  if (pressed(ImGuiKey_G)) app_->controls.toggle_processor();
  if (pressed(ImGuiKey_Space)) app_->runner.set_paused(!app_->runner.paused());
  if (typed('.')) app_->runner.step_once();
  if (pressed(ImGuiKey_R)) app_->runner.reset();
  if (pressed(ImGuiKey_T)) app_->tour.start();
  if (pressed(ImGuiKey_S) && !kiosk && !app_->experiments.busy()) sweeps_.start();
  handle_view_keys();
}

void Overlay::handle_view_keys() {
  ViewControls& view = app_->viewport.controls;
  if (pressed(ImGuiKey_C)) view.reset_camera();
  if (pressed(ImGuiKey_F)) view.frame_all();
  if (pressed(ImGuiKey_V))
    view.options.colouring = next_colouring(view.options.colouring, app_->runner.requested());
  for (int tool = 0; tool < 4; ++tool) {
    if (pressed(static_cast<ImGuiKey>(ImGuiKey_1 + tool))) view.set_tool(static_cast<MouseForce::Action>(tool));
  }
  if (pressed(ImGuiKey_H)) app_->settings.overlay = !visible();
  if (pressed(ImGuiKey_Tab) && !ImGui::GetIO().KeyAlt && !sweeps_.open) {
    gallery_.open = !gallery_.open || !visible();
    app_->settings.overlay = true;
  }
  if (typed('?') || pressed(ImGuiKey_F1)) showing_keys_ = !showing_keys_;
  if (pressed(ImGuiKey_Escape) && !std::exchange(showing_keys_, false) &&
      !std::exchange(gallery_.open, false)) {
    if (!app_->experiments.busy()) sweeps_.open = false;
    app_->cancel_activities();
  }
}

// A lesson takes all the keys, so that a presentation remote's other buttons do no harm.
void Overlay::handle_lecture_keys() {
  Lecture& lecture = app_->lecture;
  if (pressed(ImGuiKey_PageDown) || pressed(ImGuiKey_RightArrow)) lecture.forward();
  if (pressed(ImGuiKey_PageUp) || pressed(ImGuiKey_LeftArrow)) lecture.back();
  if (pressed(ImGuiKey_Escape) || pressed(ImGuiKey_L)) lecture.measuring() ? lecture.cancel() : lecture.close();
  handle_window_keys();
}

void Overlay::build_key_list(float middle) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  panel("keys", {middle, screen.y / 2}, {0.5F, 0.5F}, {0, 0}, screen, [] {
    ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
    if (!ImGui::BeginTable("keys", 2, ImGuiTableFlags_SizingFixedFit)) return;
    ImGui::TableSetupColumn("key", ImGuiTableColumnFlags_WidthFixed, em(10.5F));
    for (const auto& [key, action] : key_list) {
      ImGui::TableNextColumn();
      text(key, accent);
      ImGui::TableNextColumn();
      text(action);
    }
    ImGui::EndTable();
  });
}

}  // namespace motes::ui
