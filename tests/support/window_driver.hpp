#pragma once

#include <functional>
#include <memory>

#include "tests/support/process.hpp"

namespace motes::test {

// The real window, on an X server of its own or on MOTES_TEST_DISPLAY, driven by xdotool and watched through
// its status log. MOTES_TEST_WRAPPER names a program to run it under, such as compute-sanitizer.
class WindowTest : public testing::Test {
 protected:
  using Condition = std::function<bool(const Json&)>;

  void SetUp() override;
  void TearDown() override;

  // Returns once the scene is moving, or for a slow one once it shows.
  Json open(const Words& arguments, bool at_fixed_size = true);
  void quit();
  void kill() { window_.reset(); }

  // Runs `cause`, and returns once the process that takes over is showing its scene.
  Json after_relaunch(const std::function<void()>& cause);

  // The first new frame that meets the condition. Throws, with the last frame, if none does for a long time.
  Json until(const Condition& condition);
  Json until(const char* key, const Json& value);
  Json after_frames(int frames);

  void xdotool(const Words& words);
  void key(const std::string& name);

  // `along` is the share of a control's width from its left edge.
  void point_at(const char* widget, double along = 0.5);
  void click(const char* widget, double along = 0.5);
  void drag(const char* button, int right, int down);

  [[nodiscard]] const Scratch& folder() const { return folder_; }

  [[nodiscard]] const std::string& display() const { return display_; }
  [[nodiscard]] const std::string& window_id() const { return window_id_; }
  [[nodiscard]] std::string errors() const { return window_->err(); }

  // NAME=VALUE words, and then any program to run it under.
  Words command_prefix;
  const char* program = "motes";

 private:
  Json focus_when_showing();

  Scratch folder_;
  std::unique_ptr<Process> server_;
  std::string display_;
  std::unique_ptr<Process> window_;
  std::string window_id_;
  std::size_t log_offset_ = 0;
  Json last_;
};

}  // namespace motes::test
