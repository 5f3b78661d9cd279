#include "app/ui/platform_backend.hpp"

#include <imgui_impl_glfw.h>

namespace motes::ui {

bool GlfwBackend::attach() {
  return ImGui_ImplGlfw_InitForOpenGL(window_->handle(), true);
}

void GlfwBackend::detach() {
  ImGui_ImplGlfw_Shutdown();
}

void GlfwBackend::new_frame() {
  window_->poll_events();
  ImGui_ImplGlfw_NewFrame();
}

}  // namespace motes::ui
