#include "tests/support/window_driver.hpp"

#include <chrono>
#include <fstream>
#include <thread>

#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"

namespace motes::test {
namespace {

// Only against hanging: no test here depends on speed.
constexpr double patience_ms = 60'000;

void pause_briefly() {
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

}  // namespace

void WindowTest::SetUp() {
  if (run({"xdotool", "version"}).status == 127) GTEST_SKIP() << "xdotool is not installed";
  display_ = platform::environment("MOTES_TEST_DISPLAY").value_or("");
  if (!display_.empty()) return;
  server_ = std::make_unique<Process>(
      Words{"Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"});
  while (server_->running() && !server_->out().ends_with('\n')) pause_briefly();
  if (!server_->running()) GTEST_SKIP() << "Xvfb did not start: " << server_->err();
  display_ = ":" + std::string(trim(server_->out()));
}

void WindowTest::TearDown() {
  if (window_ && !HasFailure()) quit();
}

void WindowTest::quit() {
  key("ctrl+q");
  for (const double until = now_ms() + patience_ms; window_->running() && now_ms() < until;) pause_briefly();
  ASSERT_FALSE(window_->running()) << "the window did not close";
  EXPECT_EQ(window_->wait(), 0) << window_->out() << window_->err();
}

Json WindowTest::open(const Words& arguments, bool at_fixed_size) {
  std::filesystem::remove(folder_ / "status");
  log_offset_ = 0;
  Words variables{"XDG_CONFIG_HOME=" + folder_.folder().string(), "DISPLAY=" + display_,
                  "MOTES_STATUS_LOG=" + (folder_ / "status")};
  variables = variables + command_prefix;
  if (const auto wrapper = platform::environment("MOTES_TEST_WRAPPER")) variables.push_back(*wrapper);
  window_ = std::make_unique<Process>(
      motes_command((at_fixed_size ? Words{"--size", "1024x768"} : Words{}) + arguments, variables, program),
      folder_.folder());
  return focus_when_showing();
}

Json WindowTest::after_relaunch(const std::function<void()>& cause) {
  const std::size_t logged = log_offset_;
  cause();
  // The new process starts the log again. A stalled or closing one adds little to it, and takes nothing away.
  const auto restarted = [&] { return std::filesystem::file_size(folder_ / "status") < logged; };
  for (const double until = now_ms() + patience_ms; !restarted() && now_ms() < until;) pause_briefly();
  if (!restarted()) throw std::runtime_error("the program was not relaunched. It said: " + errors());
  log_offset_ = 0;
  return focus_when_showing();
}

Json WindowTest::focus_when_showing() {
  until([](const Json& now) { return now["shown"] > 0 && now["frame"] > 3; });
  // With no window manager it lies in the corner. Its title would not find it: that needs X's locale files.
  const std::string under_pointer =
      run({"DISPLAY=" + display_, "xdotool", "mousemove", "450", "300", "getmouselocation"}).out;
  window_id_ = trim(under_pointer.substr(under_pointer.rfind(':') + 1));
  xdotool({"windowfocus", "--sync", window_id_});
  return after_frames(2);
}

Json WindowTest::until(const Condition& condition) {
  for (const double until = now_ms() + patience_ms; now_ms() < until && window_->running(); pause_briefly()) {
    std::ifstream log(folder_ / "status");
    log.seekg(static_cast<std::streamoff>(log_offset_));
    for (std::string line; std::getline(log, line) && !log.eof();) {
      log_offset_ += line.size() + 1;
      last_ = Json::parse(line);
      if (condition(last_)) return last_;
    }
  }
  throw std::runtime_error("the window never got there. Its last frame: " + last_.dump() + "\n" +
                           window_->err());
}

Json WindowTest::until(const char* key, const Json& value) {
  return until([&](const Json& now) { return now[key] == value; });
}

Json WindowTest::after_frames(int frames) {
  const double start = now_ms();
  return until([&](const Json& now) { return now["clock_ms"] > start && --frames <= 0; });
}

void WindowTest::xdotool(const Words& words) {
  const Finished finished = run(Words{"DISPLAY=" + display_, "xdotool"} + words);
  EXPECT_EQ(finished.status, 0) << finished.err;
}

void WindowTest::key(const std::string& name) {
  xdotool({"key", name});
}

void WindowTest::point_at(const char* widget, double along) {
  const Json box = after_frames(2)["landmarks"].at(widget);
  const auto between = [&](std::size_t low, double share) {
    return std::to_string(std::lround(std::lerp(box[low].get<double>(), box[low + 2].get<double>(), share)));
  };
  xdotool({"mousemove", "--window", window_id_, between(0, along), between(1, 0.5)});
}

void WindowTest::click(const char* widget, double along) {
  // A panel that has just opened may still be finding its size.
  for (Json aimed_at; aimed_at != last_["landmarks"][widget] || aimed_at.is_null(); after_frames(2)) {
    point_at(widget, along);
    aimed_at = last_["landmarks"][widget];
  }
  xdotool({"click", "1"});
}

void WindowTest::drag(const char* button, int right, int down) {
  xdotool({"mousedown", button});
  after_frames(2);
  xdotool({"mousemove_relative", "--", std::to_string(right), std::to_string(down)});
  after_frames(2);
  xdotool({"mouseup", button});
}

}  // namespace motes::test
