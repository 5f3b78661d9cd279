// Linked with app/main.cpp, it makes the program itself with faults, for the tests that must see it relaunch.
// Files in the current folder call for them. Nothing is done to the real GPU or its driver.
#include <chrono>
#include <filesystem>
#include <optional>
#include <thread>

#include "sim/base/platform.hpp"
#include "tests/stress/injection.hpp"

struct GLFWwindow;

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
extern "C" {

void __real_glfwSwapBuffers(GLFWwindow*);
void __wrap_glfwSwapBuffers(GLFWwindow* window) {
  using motes::test::Injected;
  static std::optional<Injected> loss;
  if (std::filesystem::remove("lose-the-gpu")) loss.emplace(motes::test::Fault::lost_gpu);
  const bool stalled = (std::filesystem::exists("stall-after-the-loss") && Injected::happened()) ||
                       (std::filesystem::exists("stall-unless-in-software") &&
                        !motes::platform::environment("LIBGL_ALWAYS_SOFTWARE"));
  if (stalled) std::this_thread::sleep_for(std::chrono::hours(1));
  __real_glfwSwapBuffers(window);
}
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)
