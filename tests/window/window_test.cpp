#include "sim/base/text.hpp"
#include "sim/io/file.hpp"
#include "tests/support/window_driver.hpp"

namespace motes::test {
namespace {

using Window = WindowTest;

TEST_F(Window, MovesPausesStepsAndResets) {
  open({"-n", "5k"});
  until([](const Json& now) { return now["time"] > 0.5 && now["fps"] > 0; });
  key("space");
  until("paused", true);
  const double time = after_frames(4)["time"];
  EXPECT_EQ(after_frames(4)["time"], time);
  click("step");
  EXPECT_NEAR(until([&](const Json& now) { return now["time"] != time; })["time"], time + 0.008, 1e-9);
  key("r");
  EXPECT_TRUE(until("time", 0.0)["paused"]);
}

TEST_F(Window, KeysHideTheOverlayListTheKeysAndSaveScreenshots) {
  open({"-n", "5k"});
  key("h");
  until("overlay", false);
  key("question");
  until("keys", true);
  for (const char* name : {"motes-0001.png", "motes-0002.png"}) {
    key("F12");
    until([&](const Json& now) { return contains(now["notice"], name); });
    EXPECT_TRUE(read_file(folder() / name).starts_with("\x89PNG"));
  }
}

TEST_F(Window, DigitsAndZoomKeysWorkOnOtherKeyboards) {
  if (run({"setxkbmap", "-version"}).status == 127) GTEST_SKIP() << "setxkbmap is not installed";
  // X's codes for the keys that have + and - on them. 10 to 19 are the digits' row, and 20 follows it.
  for (const auto& [layout, plus, minus] :
       {std::tuple{"fr", "21", "15"}, {"de", "35", "61"}, {"se", "20", "61"}, {"us", "21", "20"}}) {
    SCOPED_TRACE(layout);
    // The server takes the layout of the keyboard that last sent a key, so xdotool's must have been used
    // before.
    xdotool({"key", "shift"});
    ASSERT_EQ(run({"DISPLAY=" + display(), "setxkbmap", layout}).status, 0);
    open({"-n", "100"});
    key("13");
    until([](const Json& now) { return lower_case(now["tool"].get<std::string>()) == "stir"; });
    key(std::string("ctrl+") + plus);
    EXPECT_GT(until([](const Json& now) { return now["ui_scale"] != 1; })["ui_scale"], 1);
    key("ctrl+19");
    until("ui_scale", 1);
    key(std::string("ctrl+") + minus);
    EXPECT_LT(until([](const Json& now) { return now["ui_scale"] != 1; })["ui_scale"], 1);
    kill();
  }
}

TEST_F(Window, DoctorSaysTheSameOfOffscreenDrawingWithAndWithoutOne) {
  const std::string with = motes({"doctor"}, {"DISPLAY=" + display()}).out;
  const std::string without = motes({"doctor"}).out;
  EXPECT_TRUE(contains(with, "Window      ok"));
  EXPECT_EQ(with.substr(with.find("Offscreen")), without.substr(without.find("Offscreen")));
}

TEST_F(Window, MouseOrbitsPansAndZooms) {
  // The automatic framing of a container is at rest.
  open({"--scene", "hourglass", "-n", "100"});
  const Json home = after_frames(3)["view"];
  xdotool({"click", "4"});
  const Json zoomed = until([&](const Json& now) { return now["view"] != home; })["view"];
  EXPECT_LT(zoomed[2], home[2]);
  drag("1", 60, 0);
  const Json orbited = after_frames(2)["view"];
  EXPECT_NE(orbited[0], zoomed[0]);
  drag("3", 40, 0);
  EXPECT_GT(after_frames(2)["view"][1].get<double>(), orbited[1].get<double>() + 0.1);
  key("c");
  until("view", home);
}

TEST_F(Window, SwitchesToTheTreeInMidRunAndChecksItsAccuracy) {
  open({"--scene", "plummer", "-n", "2k"});
  const double framed = after_frames(4)["view"][2];
  xdotool({"click", "--repeat", "2", "4"});
  click("check");
  const Json direct = until([](const Json& now) { return now["force_error"] >= 0; });
  EXPECT_LT(direct["force_error"], 1e-5);
  click("tree");
  const Json switched = until("model", "tree");
  EXPECT_GT(switched["time"], direct["time"]);
  EXPECT_LT(after_frames(20)["view"][2], 0.92 * framed);  // still zoomed in
  click("check");
  EXPECT_GT(until([](const Json& now) { return now["force_error"] >= 0; })["force_error"], 1e-5);
}

TEST_F(Window, SliderAppliesWhileDraggedWithoutRestartingAndFillsThePlot) {
  Json before = open({"-n", "100"});
  point_at("slider", 0.1);
  xdotool({"mousedown", "1"});
  for (const double along : {0.2, 0.3, 0.4, 0.47}) {
    point_at("slider", along);
    const Json now = until([&](const Json& frame) { return frame["shown"] > 2 * before["shown"].get<int>(); });
    EXPECT_GT(now["time"], before["time"]);
    before = after_frames(3);
  }
  xdotool({"mouseup", "1"});
  EXPECT_GE(before["curves"].front(), 4);
}

TEST_F(Window, TypedCountsApplyAndOnesThatCannotFitAreRefused) {
  open({"-n", "100"});
  const auto type = [&](const std::string& count) {
    click("count");
    after_frames(3);
    xdotool({"type", count});
    key("Return");
  };
  type("2.5k");
  until("shown", 2500);
  type("900G");
  const Json refused =
      until([](const Json& now) { return contains(now["notice"], "largest count that fits"); });
  EXPECT_EQ(refused["wanted"], 2500);
  EXPECT_TRUE(after_frames(2)["landmarks"].contains("offer"));
}

TEST_F(Window, WithoutAGpuTheSwitchSaysWhyAndTheCpuCodesStillSwitch) {
  open({"-n", "5k", "--disable", "cuda,webgpu"});
  click("GPU");
  key("g");
  const Json refused = until([](const Json& now) { return contains(now["notice"], "CUDA was turned off"); });
  EXPECT_EQ(refused["backend"], "cpu");
  click("cpu-scalar");
  EXPECT_GT(until("backend", "cpu-scalar")["time"], refused["time"]);
  until([](const Json& now) { return now["curves"].size() == 2; });
}

TEST_F(Window, StaysAliveDuringAMillionBodyScalarStepAndLeavesItForTheSlider) {
  open({"--scene", "plummer", "-n", "1M", "--backend", "cpu-scalar"});
  const Json waiting = after_frames(10);
  EXPECT_TRUE(waiting["stepping"]);
  EXPECT_EQ(waiting["time"], 0);
  click("slider", 0.05);
  EXPECT_LT(until([](const Json& now) { return now["time"] > 0; })["shown"], 1000);
}

TEST_F(Window, OneClickSweepsAndCanBeCancelledAndResumedWhileTheSceneWaits) {
  open({"-n", "5k", "--disable", "cuda,webgpu"});
  click("results");
  until("sweep_panel", true);
  click("seconds", 0.01);
  click("recording");
  until("others", 1);
  click("back");
  until("sweep_panel", false);
  click("sweep");
  const Json started = until([](const Json& now) { return now["swept"] > 0; });
  key("Escape");
  const Json cancelled = until([&](const Json& now) {
    if (now["measuring"]) {
      EXPECT_EQ(now["time"], started["time"]);
    }
    return !now["measuring"];
  });
  // The frame that cancels the sweep takes the scene's next step, and does not catch up.
  EXPECT_LT(cancelled["time"], started["time"].get<double>() + 1.5 * started["dt"].get<double>());
  EXPECT_FALSE(cancelled["sweep_complete"]);
  EXPECT_EQ(Json::parse(read_file(folder() / "motes-sweep-0001.json"))["points"].size(), cancelled["swept"]);
  until([&](const Json& now) { return now["time"] > cancelled["time"]; });

  click("resume");
  click("back");
  until([](const Json& now) { return now["landmarks"].contains("show sweep"); });
  const Json finished = until("sweep_complete", true);
  EXPECT_GT(finished["swept"], cancelled["swept"]);
  EXPECT_EQ(until([&](const Json& now) { return now["time"] > finished["time"]; })["shown"], 5000);
  EXPECT_TRUE(contains(read_file(folder() / "motes-sweep-0001.html"), "shipped with Motes"));
  EXPECT_TRUE(read_file(folder() / "motes-sweep-0001.csv").starts_with("source,"));
}

TEST_F(Window, TheRooflineMeasuresItsCeilingsAndTheSceneGoesOn) {
  open({"-n", "5k"});
  click("roofline");
  const Json measured = until("ceilings", true);
  until([&](const Json& now) { return now["time"] > measured["time"].get<double>() + 0.2; });
}

TEST_F(Window, SwitchesProcessorAndTransferModeInMidRun) {
  SKIP_WITHOUT_GPU();
  Json before = open({"-n", "200k"});
  EXPECT_EQ(before["backend"], "gpu");
  const auto goes_on = [&](const char* name, const char* value) {
    until(name, value);
    const Json now = after_frames(5);
    EXPECT_GT(now["time"], before["time"]) << value;
    before = now;
  };
  key("g");
  goes_on("backend", "cpu");
  key("g");
  goes_on("backend", "gpu");
  for (const char* mode : {"pinned", "pageable", "round-trip"}) {
    click(mode);
    goes_on("transfer", mode);
  }
  EXPECT_GE(before["curves"].size(), 3U);
}

}  // namespace
}  // namespace motes::test
