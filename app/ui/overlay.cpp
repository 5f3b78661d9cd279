#include "app/ui/overlay.hpp"

#include <imgui_internal.h>

#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <implot.h>

#include <algorithm>
#include <array>

#include "render/png.hpp"
#include "sim/core/text.hpp"
#include "sim/io/file.hpp"

namespace motes::ui {
namespace {

// In em.
constexpr float controls_width = 16.5F;
constexpr float metrics_width = 25.5F;
constexpr float margin = 0.75F;

constexpr std::array<std::array<std::string_view, 2>, 14> key_list{
    {{"G", "CPU or GPU"},
     {"Space", "Pause"},
     {".", "One step"},
     {"R", "Reset the scene"},
     {"S", "Sweep"},
     {"Esc", "Cancel a sweep, or go back"},
     {"Drag", "Orbit"},
     {"Right-drag, Shift-drag", "Pan"},
     {"Wheel", "Zoom"},
     {"C", "Reset the camera"},
     {"H", "Hide the overlay"},
     {"Ctrl +, Ctrl -, Ctrl 0", "Size of the overlay"},
     {"F12", "Save a screenshot"},
     {"Ctrl Q", "Quit"}}};

// Follows the window and the monitor, but never so far that the panels meet.
float choose_scale(ImVec2 window, float monitor_scale, float zoom) {
  const float fitting = std::min(window.x / 1200, window.y / 830);
  const float scale = std::max(fitting, 0.75F * monitor_scale) * zoom;
  return std::max(std::min(scale, window.x / (16 * (controls_width + metrics_width + 4 * margin))), 0.4F);
}

bool typed(ImWchar character) {
  return ImGui::GetIO().InputQueueCharacters.contains(character);
}

bool pressed(ImGuiKey key) {
  return ImGui::IsKeyPressed(key, false);
}

}  // namespace

Overlay::Context::Context(Window* window) : window_(window) {
  ImGui::CreateContext();
  ImPlot::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  load_fonts();
  if (!ImGui_ImplOpenGL3_Init("#version 330 core") ||
      (window != nullptr && !ImGui_ImplGlfw_InitForOpenGL(window->handle(), true))) {
    throw gl::Error("cannot start Dear ImGui");
  }
}

Overlay::Context::~Context() {
  if (window_ != nullptr) ImGui_ImplGlfw_Shutdown();
  ImGui_ImplOpenGL3_Shutdown();
  ImPlot::DestroyContext();
  ImGui::DestroyContext();
}

Overlay::Overlay(FrameLoop& loop, std::vector<ScenePointer> scenes, Window* window)
    : context_(window),
      loop_(&loop),
      window_(window),
      laboratory_(loop),
      controls_(loop, std::move(scenes), landmarks_),
      sweeps_(loop, laboratory_, landmarks_),
      metrics_(loop, laboratory_, sweeps_, landmarks_) {}

void Overlay::begin_frame() {
  ImGuiIO& io = ImGui::GetIO();
  ImGui_ImplOpenGL3_NewFrame();
  if (window_ != nullptr) {
    window_->poll_events();
    for (const std::string& path : window_->take_dropped_files()) sweeps_.add_file(path);
    ImGui_ImplGlfw_NewFrame();
  } else {
    const gl::Size size = loop_->surface().size();
    io.DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
  }
  const float scale = choose_scale(io.DisplaySize, window_ != nullptr ? window_->monitor_scale() : 1, zoom_);
  if (scale != std::exchange(scale_, scale)) apply_theme(scale);
  ImGui::NewFrame();
}

void Overlay::build() {
  begin_frame();
  handle_keys();
  handle_mouse();
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float height = screen.y - em(2 * margin);
  loop_->camera().set_shift(visible_ ? em(controls_width - metrics_width) / 2 / std::max(screen.x, 1.0F) : 0);
  if (visible_ && sweeps_.open) {
    ImGui::SetNextWindowBgAlpha(0.985F);
    panel("sweep", {em(margin), em(margin)}, {0, 0}, {screen.x - em(2 * margin), height}, {0, 0},
          [&] { sweeps_.build(); });
  } else if (visible_) {
    panel("controls", {em(margin), em(margin)}, {0, 0}, {em(controls_width), 0}, {0, height},
          [&] { controls_.build(); });
    panel("metrics", {screen.x - em(margin), em(margin)}, {1, 0}, {em(metrics_width), std::min(height, em(58))},
          {0, 0}, [&] { metrics_.build(); });
  }
  build_notice();
  if (showing_keys_) build_key_list();
  ImGui::Render();
}

void Overlay::draw() {
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Overlay::before_present() {
  if (std::exchange(wants_screenshot_, false)) save_screenshot();
}

void Overlay::handle_keys() {
  const ImGuiIO& io = ImGui::GetIO();
  if (pressed(ImGuiKey_F12)) wants_screenshot_ = true;
  if (io.WantTextInput) return;
  if (io.KeyCtrl) {
    if (pressed(ImGuiKey_Equal) || pressed(ImGuiKey_KeypadAdd)) zoom_ = std::min(zoom_ * 1.1F, 2.0F);
    if (pressed(ImGuiKey_Minus) || pressed(ImGuiKey_KeypadSubtract)) zoom_ = std::max(zoom_ / 1.1F, 0.5F);
    if (pressed(ImGuiKey_0)) zoom_ = 1;
    if (pressed(ImGuiKey_Q) && window_ != nullptr) window_->close();
    return;
  }
  if (pressed(ImGuiKey_G)) controls_.toggle_processor();
  if (pressed(ImGuiKey_Space)) loop_->set_paused(!loop_->paused());
  if (typed('.')) loop_->step_once();
  if (pressed(ImGuiKey_R)) loop_->restart();
  if (pressed(ImGuiKey_C)) loop_->camera().go_home();
  if (pressed(ImGuiKey_H)) visible_ = !visible_;
  if (typed('?') || pressed(ImGuiKey_F1)) showing_keys_ = !showing_keys_;
  if (pressed(ImGuiKey_S) && !laboratory_.busy()) sweeps_.start();
  if (pressed(ImGuiKey_Escape) && !std::exchange(showing_keys_, false)) {
    if (!laboratory_.busy()) sweeps_.open = false;
    laboratory_.cancel();
  }
}

void Overlay::handle_mouse() {
  const ImGuiIO& io = ImGui::GetIO();
  if (io.WantCaptureMouse || io.DisplaySize.y < 1) return;
  Camera& camera = loop_->camera();
  // The movement that brought the pointer to where a button went down is not part of the drag.
  const auto dragging = [](ImGuiMouseButton button) {
    return ImGui::IsMouseDown(button) && !ImGui::IsMouseClicked(button);
  };
  const double right = io.MouseDelta.x / io.DisplaySize.y;
  const double down = io.MouseDelta.y / io.DisplaySize.y;
  if (dragging(ImGuiMouseButton_Right) || dragging(ImGuiMouseButton_Middle) ||
      (dragging(ImGuiMouseButton_Left) && io.KeyShift)) {
    camera.pan(right, down);
  } else if (dragging(ImGuiMouseButton_Left)) {
    camera.orbit(right, down);
  }
  camera.zoom(io.MouseWheel);
}

void Overlay::build_notice() {
  const std::optional<Notice> notice = loop_->notice();
  if (!notice) return;
  if (!notice->offer && now_ms() - notice->posted_ms > 2000 + 60.0 * static_cast<double>(notice->text.size()))
    loop_->dismiss_notice();
  // In the gap between the panels.
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float gap = screen.x - em(controls_width + metrics_width + 4 * margin);
  panel("notice", {em(controls_width + 2 * margin) + gap / 2, screen.y - em(margin)}, {0.5F, 1},
        {std::clamp(gap, em(12), em(30)), 0}, {0, screen.y}, [&] {
          ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
          paragraph(notice->text, caution);
          if (!notice->offer) return;
          if (ImGui::Button(("Use " + format_count(notice->offer->count)).c_str())) {
            loop_->request(*notice->offer);
            loop_->dismiss_notice();
          }
          mark(landmarks_, "offer");
          ImGui::SameLine();
          if (ImGui::Button("Dismiss")) loop_->dismiss_notice();
        });
}

void Overlay::build_key_list() {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float gap = screen.x - em(controls_width + metrics_width);
  panel("keys", {em(controls_width) + gap / 2, screen.y / 2}, {0.5F, 0.5F}, {0, 0}, screen, [] {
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

void Overlay::save_screenshot() {
  try {
    const std::filesystem::path path = unused_name("motes", {".png"});
    write_file(path, encode_png(loop_->surface().read()));
    loop_->post("Saved " + std::filesystem::absolute(path).string());
  } catch (const std::runtime_error& error) {
    loop_->post(std::string("No screenshot: ") + error.what());
  }
}

}  // namespace motes::ui
