#include "render/capture/png.hpp"
#include "sim/io/file.hpp"
#include "tests/support/window_driver.hpp"

namespace motes::test {
namespace {

using Demonstration = WindowTest;

TEST_F(Demonstration, OpensASceneFromTheGalleryAndFollowsAndPushesItsParticles) {
  open({"-n", "5k"});
  click("scene");
  until("gallery", true);
  after_frames(3);
  click("scene ball-pit");
  until("scene", "ball-pit");
  key("space");
  until("paused", true);
  xdotool({"mousemove", "450", "400", "sleep", "0.2", "click", "1"});
  until([](const Json& now) { return now["followed"] >= 0; });
  key("v");
  until("colouring", "speed");
  key("Escape");
  until("followed", -1);
  key("3");
  xdotool({"mousedown", "1"});
  until("mouse_force", true);
  xdotool({"mouseup", "1"});
  until("mouse_force", false);
}

TEST_F(Demonstration, HoldsARateUntilTheCountIsSetByHand) {
  open({"-n", "100", "--hold-fps"});
  until([](const Json& now) { return now["shown"] > 100; });
  click("slider", 0.1);
  until("holding", false);
}

TEST_F(Demonstration, ToursUntilAKeyThatDoesNothingElse) {
  open({"--scene", "plummer", "-n", "100"});
  key("t");
  until([](const Json& now) { return now["tour"] == true && now["scene"] == "tidal"; });
  key("space");
  until("tour", false);
  EXPECT_FALSE(after_frames(3)["paused"]);
}

TEST_F(Demonstration, RacesFromTheCommandLineUntilTheKeyIsPressed) {
  open({"-n", "1k", "--race", "cpu-scalar,cpu"});
  until([](const Json& now) { return now["race"].is_array() && now["race"][0] > 0 && now["race"][1] > 0; });
  key("x");
  until([](const Json& now) { return now["race"].is_null() && now["history"] > 1; });
}

TEST_F(Demonstration, AKioskNeitherQuitsNorWritesFiles) {
  open({"--kiosk"});
  key("c");
  until("tour", false);
  for (const char* name : {"F12", "s", "ctrl+q"}) key(name);
  EXPECT_FALSE(after_frames(10)["measuring"]);
  EXPECT_EQ(folder().file_count(), 1U);  // the status log
  kill();
}

TEST_F(Demonstration, RecordsAtAnotherSize) {
  open({"-n", "1k", "--disable", "cuda,webgpu"});  // a GPU's controls would push the button out of the window
  click("record");
  after_frames(3);
  click("720p");
  click("PNG sequence");
  click("start recording");
  const Json first = until("recording", true);
  until([&](const Json& now) { return now["time"] > first["time"].get<double>() + 0.05; });
  key("Escape");
  until([](const Json& now) { return contains(now["notice"], "Saved"); });
  EXPECT_EQ(decode_png(read_file(folder() / "motes-0001-00002.png")).size, (gl::Size{1280, 720}));
}

TEST_F(Demonstration, RemembersItsSizeScaleAndPanels) {
  open({"-n", "100"});
  click("view");
  key("ctrl+minus");
  const Json before =
      until([](const Json& now) { return now["ui_scale"] < 1 && now["landmarks"].contains("Vsync"); });
  quit();
  const Json after = open({"-n", "100"}, false);
  EXPECT_EQ(after["size"], before["size"]);
  EXPECT_EQ(after["ui_scale"], before["ui_scale"]);
  EXPECT_TRUE(after["landmarks"].contains("Vsync"));
  key("F11");
  until([&](const Json& now) { return now["size"] != before["size"]; });
  key("F11");
  until("size", before["size"]);
}

}  // namespace
}  // namespace motes::test
