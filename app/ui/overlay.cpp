#include "app/ui/overlay.hpp"

#include <imgui_internal.h>

#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <implot.h>

#include <algorithm>

#include "app/ui/captions.hpp"
#include "app/ui/lecture_page.hpp"
#include "sim/base/text.hpp"
#include "sim/io/recognise.hpp"

namespace motes::ui {
namespace {

// In em.
constexpr float controls_width = 16.5F;
constexpr float metrics_width = 25.5F;
constexpr float margin = 0.75F;

// Follows the window and the monitor, but never so far that the panels meet.
float choose_scale(ImVec2 window, float monitor_scale, float zoom) {
  const float fitting = std::min(window.x / 1200, window.y / 830);
  const float scale = std::max(fitting, 0.75F * monitor_scale) * zoom;
  return std::max(std::min(scale, window.x / (16 * (controls_width + metrics_width + 4 * margin))), 0.4F);
}

struct Gap {
  float middle, width;
};

Gap gap_between_panels() {
  const float width = ImGui::GetIO().DisplaySize.x - em(controls_width + metrics_width + 4 * margin);
  return {em(controls_width + 2 * margin) + width / 2, width};
}

}  // namespace

Overlay::Context::Context(Window* window) : window_(window) {
  ImGui::CreateContext();
  ImPlot::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  load_fonts();
  if (!ImGui_ImplOpenGL3_Init("#version 330 core") || !ImGui_ImplOpenGL3_CreateDeviceObjects() ||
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

Overlay::Overlay(FrameLoop& loop, Show& show, Window* window)
    : context_(window),
      loop_(&loop),
      show_(&show),
      window_(window),
      laboratory_(loop),
      gallery_(loop, widget_bounds_),
      files_(loop, show.documents, widget_bounds_),
      columns_(show.documents, widget_bounds_),
      controls_(loop, show, gallery_, files_, widget_bounds_),
      view_(loop, show, window, widget_bounds_),
      pointer_(loop, widget_bounds_),
      sweeps_(loop, laboratory_, widget_bounds_),
      metrics_(loop, show, laboratory_, sweeps_, widget_bounds_) {}

void Overlay::take_dropped(const std::string& path) {
  close_pages();
  is_json_file(path) ? sweeps_.add_file(path) : show_->documents.open(path);
}

bool Overlay::showing_page() const {
  return sweeps_.open || gallery_.open || files_.is_open() || show_->documents.question;
}

void Overlay::close_pages() {
  gallery_.open = sweeps_.open = false;
  files_.show(FilePage::Mode::closed);
  show_->documents.question.reset();
}

void Overlay::begin_frame() {
  ImGuiIO& io = ImGui::GetIO();
  ImGui_ImplOpenGL3_NewFrame();
  if (window_ != nullptr) {
    window_->poll_events();
    for (const std::string& path : window_->take_dropped_files()) {
      if (!show_->kiosk) take_dropped(path);
    }
    if (show_->settings.vsync != std::exchange(vsync_, show_->settings.vsync)) Window::set_vsync(vsync_);
    ImGui_ImplGlfw_NewFrame();
  } else {
    const gl::Size size = loop_->surface().size();
    io.DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
  }
  const float scale =
      choose_scale(io.DisplaySize, window_ != nullptr ? window_->monitor_scale() : 1, show_->settings.ui_scale);
  const bool high_contrast = loop_->viewer().view.style.high_contrast;
  if (scale != scale_ || high_contrast != high_contrast_) apply_theme(scale, high_contrast);
  scale_ = scale;
  high_contrast_ = high_contrast;
  ImGui::NewFrame();
}

void Overlay::build() {
  begin_frame();
  if (show_->lecture.is_open()) {
    handle_lecture_keys();
    build_lecture_page();
    return;
  }
  if (!interrupts_tour()) {
    handle_keys();
    pointer_.handle();
  }
  const bool panels = (visible() || files_.is_open() || show_->documents.question) && !show_->tour.running();
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  loop_->viewer().camera.set_shift(panels ? em(controls_width - metrics_width) / 2 / std::max(screen.x, 1.0F)
                                          : 0);
  const Scene& scene = *loop_->running().scene;
  const double wide = scene.physics.container
                          ? (scene.physics.container->high.x - scene.physics.container->low.x) *
                                Camera::focal_length / scene.view.viewpoint.distance
                          : 0;
  loop_->viewer().camera.set_setback(
      panels ? std::clamp(1.05 * wide * screen.y / std::max(gap_between_panels().width, 1.0F), 1.0, 1.6) : 1);
  if (panels) build_panels();
  const bool covered = panels && showing_page();
  build_notice(covered ? screen.y - em(margin) : build_captions(panels));
  if (controls_.showing_keys) build_key_list(gap_between_panels().middle);
  ImGui::Render();
}

void Overlay::build_lecture_page() {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowBgAlpha(1);
  panel("lecture", {0, 0}, {0, 0}, screen, {0, 0}, [&] { build_lecture(show_->lecture, widget_bounds_); });
  build_notice(screen.y - em(margin));
  ImGui::Render();
}

void Overlay::build_panels() {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float height = screen.y - em(2 * margin);
  if (showing_page()) ImGui::SetNextWindowBgAlpha(0.985F);
  if (show_->documents.question) {
    const float width = std::min(screen.x - em(2 * margin), columns_.wanted_width());
    panel("columns", {screen.x / 2, screen.y / 2}, {0.5F, 0.5F}, {width, 0}, {0, height},
          [&] { columns_.build(); });
    return;
  }
  if (showing_page()) {
    panel("page", {em(margin), em(margin)}, {0, 0}, {screen.x - em(2 * margin), height}, {0, 0}, [&] {
      if (files_.is_open()) {
        files_.build();
      } else {
        sweeps_.open ? sweeps_.build() : gallery_.build();
      }
    });
    return;
  }
  panel("controls", {em(margin), em(margin)}, {0, 0}, {em(controls_width), 0}, {0, height}, [&] {
    controls_.build();
    view_.build();
  });
  panel("metrics", {screen.x - em(margin), em(margin)}, {1, 0}, {em(metrics_width), std::min(height, em(58))},
        {0, 0}, [&] { metrics_.build(); });
  if (const Gap gap = gap_between_panels(); window_ != nullptr && gap.width >= em(16))
    panel("tools", {gap.middle, em(margin)}, {0.5F, 0}, {std::min(gap.width, em(21)), 0}, {0, height},
          [&] { pointer_.build_toolbar(); });
}

// Returns the height above which the screen is still free.
float Overlay::build_captions(bool between_panels) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const Gap gap = between_panels ? gap_between_panels() : Gap{screen.x / 2, screen.x - em(2 * margin)};
  float bottom = screen.y - em(margin);
  const auto stack = [&](const char* id, float width, const std::function<void()>& contents) {
    panel(id, {gap.middle, bottom}, {0.5F, 1}, {std::clamp(gap.width, em(12), em(width)), 0}, {0, screen.y},
          [&] {
            contents();
            bottom -= ImGui::GetWindowHeight() + em(0.4F);
          });
  };
  if (show_->tour.running()) stack("tour", 54, [&] { build_tour_caption(*loop_, show_->tour); });
  if (show_->holder.on() && !loop_->wanted().scene->has_fixed_count())
    stack("held", 22, [&] { build_held_counts(*loop_, show_->holder); });
  if (loop_->displayed().colouring != Colouring::scene && visible())
    stack("legend", 24, [&] { build_legend(*loop_); });
  if (const auto share = show_->documents.progress(); share > 0.0) {
    stack("opening", 24,
          [&] { ImGui::ProgressBar(static_cast<float>(*share), {-1, 0}, "Reading; Esc cancels"); });
  }
  if (loop_->has_errands()) stack("saving", 12, [] { text("Saving"); });
  if (show_->recording.active() && show_->recording.progress() > 0)
    stack("recording", 24, [&] { build_recording_progress(show_->recording, widget_bounds_); });
  return bottom;
}

void Overlay::draw() {
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Overlay::before_present() {
  show_->recording.capture();
}

void Overlay::build_notice(float bottom) {
  const std::optional<Notice> notice = loop_->notice();
  if (!notice) return;
  if (!notice->offer && !notice->stays &&
      now_ms() - notice->posted_ms > 2000 + 60.0 * static_cast<double>(notice->text.size()))
    loop_->dismiss_notice();
  const Gap gap = gap_between_panels();
  panel("notice", {gap.middle, bottom}, {0.5F, 1}, {std::clamp(gap.width, em(12), em(30)), 0},
        {0, ImGui::GetIO().DisplaySize.y}, [&] {
          ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
          paragraph(notice->text, caution);
          if (!notice->offer && !notice->stays) return;
          if (notice->offer) {
            if (ImGui::Button(("Use " + format_count(notice->offer->count)).c_str())) {
              loop_->request(*notice->offer);
              loop_->dismiss_notice();
            }
            mark(widget_bounds_, "offer");
            ImGui::SameLine();
          }
          if (ImGui::Button("Dismiss")) loop_->dismiss_notice();
        });
}

void play_frame(FrameLoop& loop, Show& show, Overlay& overlay) {
  if (!show.lecture.is_open()) overlay.laboratory().work();
  show.documents.update(now_ms());
  show.tour.update(now_ms());
  show.holder.update(loop.frame(&overlay));
}

}  // namespace motes::ui
