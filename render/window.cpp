#include "render/window.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "sim/core/platform.hpp"

namespace motes {
namespace {

[[noreturn]] void fail(const std::string& doing) {
  const char* description = nullptr;
  glfwGetError(&description);
  throw gl::Error(doing + ": " + (description != nullptr ? description : "no reason was given"));
}

gl::Size suitable_size() {
  GLFWmonitor* const monitor = glfwGetPrimaryMonitor();
  const GLFWvidmode* const mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  if (mode == nullptr) return {1280, 720};
  const int width = std::min(mode->width, std::max(1280, mode->width * 5 / 6));
  return {width, std::min(mode->height, std::max(720, width * 9 / 16))};
}

}  // namespace

Window::Library::Library() {
#ifdef GLFW_PLATFORM
  // Interop and PRIME offload are at home on X11, which Wayland desktops offer too.
  const bool x11 = platform::environment("DISPLAY") && glfwPlatformSupported(GLFW_PLATFORM_X11) == GLFW_TRUE;
  glfwInitHint(GLFW_PLATFORM, x11 ? GLFW_PLATFORM_X11 : GLFW_ANY_PLATFORM);
#endif
  if (glfwInit() == GLFW_FALSE) fail("cannot reach the display");
}

Window::Library::~Library() {
  glfwTerminate();
}

void Window::Destroy::operator()(GLFWwindow* window) const noexcept {
  glfwDestroyWindow(window);
}

Window::Window(gl::Size size) {
  if (size.pixels() == 0) size = suitable_size();
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
  glfwWindowHint(GLFW_ALPHA_BITS, 0);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  for (const int major : {4, 3}) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, major);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    window_.reset(glfwCreateWindow(size.width, size.height, "Motes", nullptr, nullptr));
    if (window_) break;
  }
  if (!window_) fail("cannot open a window with OpenGL 3.3");
  glfwMakeContextCurrent(handle());
  info_ = gl::Info::load([](const char* name) { return reinterpret_cast<void*>(glfwGetProcAddress(name)); });
  glfwSwapInterval(1);
  glfwSetWindowUserPointer(handle(), this);
  glfwSetDropCallback(handle(), [](GLFWwindow* window, int count, const char** paths) {
    std::vector<std::string>& dropped = static_cast<Window*>(glfwGetWindowUserPointer(window))->dropped_;
    dropped.insert(dropped.end(), paths, paths + count);
  });
  poll_events();
}

void Window::present() {
  glfwSwapBuffers(handle());
}

void Window::show() {
  glfwShowWindow(window_.get());
}

void Window::close() {
  glfwSetWindowShouldClose(window_.get(), GLFW_TRUE);
}

void Window::poll_events() {
  glfwPollEvents();
  glfwGetFramebufferSize(handle(), &size_.width, &size_.height);
  size_ = {std::max(size_.width, 1), std::max(size_.height, 1)};
}

bool Window::closing() const {
  return glfwWindowShouldClose(handle()) != GLFW_FALSE;
}

bool Window::minimised() const {
  return glfwGetWindowAttrib(handle(), GLFW_ICONIFIED) != GLFW_FALSE;
}

float Window::monitor_scale() const {
  // macOS and Wayland scale the window's coordinates themselves.
  float scale = 1;
  int width = 1;
  glfwGetWindowContentScale(handle(), &scale, nullptr);
  glfwGetWindowSize(handle(), &width, nullptr);
  return scale * static_cast<float>(std::max(width, 1)) / static_cast<float>(size_.width);
}

}  // namespace motes
