#include "sim/io/file.hpp"
#include "tests/support/process.hpp"

namespace motes::test {
namespace {

const Words small_render{"render", "-n", "500", "--size", "161x91", "--frames", "12"};

class Videos : public testing::Test {
 protected:
  void SetUp() override {
    if (!contains(motes({"doctor"}).out, "Offscreen   ok")) GTEST_SKIP() << "no OpenGL";
  }

  Scratch scratch;
};

TEST_F(Videos, ContainEveryFrameWhateverTheirName) {
  if (run({"ffprobe", "-version"}).status != 0) GTEST_SKIP() << "ffmpeg is not installed";
  for (const auto& [name, expected] :
       {std::pair{"-a $(b); 'c' 100%d.mp4", "162,92,12"}, {"d:e.GIF", "161,91,4"}}) {
    const Finished finished = motes(small_render + Words{"-o", scratch / name});
    ASSERT_EQ(finished.status, 0) << finished.err;
    EXPECT_TRUE(contains(run({"ffprobe", "-v", "error", "-count_frames", "-show_entries",
                              "stream=width,height,nb_read_frames", "-of", "csv", "file:" + scratch / name})
                             .out,
                         expected));
  }
  EXPECT_EQ(scratch.file_count(), 2U);
}

TEST_F(Videos, NeedFfmpegAndLeaveTheOldFileIfItFails) {
  const std::string video = scratch / "old.mp4";
  write_file(video, "precious");
  const Words only_scratch{"PATH=" + scratch.folder().string()};
  const Finished missing = motes(small_render + Words{"-o", video}, only_scratch);
  EXPECT_EQ(missing.status, 2);
  EXPECT_TRUE(contains(missing.err, "need ffmpeg"));

  write_file(scratch / "ffmpeg", "#!/bin/sh\nexit 3\n");
  std::filesystem::permissions(scratch / "ffmpeg", std::filesystem::perms::owner_all);
  const Finished failed = motes(small_render + Words{"-o", video}, only_scratch);
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(contains(failed.err, "was not written"));
  EXPECT_EQ(read_file(video), "precious");
  EXPECT_EQ(scratch.file_count(), 2U);
}

TEST_F(Videos, EachEffectHasItsOwnTiming) {
  const auto tasks = [&](const Words& more) {
    std::string names;
    const Json result =
        motes(small_render + Words{"--json", "--disable", "cpu-drawing", "-o", scratch / "x.png"} + more)
            .json();
    for (const Json& task : result["tasks"]) names += task["name"].get<std::string>() + ",";
    return names;
  };
  const std::string stars = tasks({"--scene", "galaxies", "--show", "trails,cells", "--colour-by", "speed"});
  for (const char* name : {"colour,", "particles,", "trails,", "glow,", "tone map,", "cells,"})
    EXPECT_TRUE(contains(stars, name));
  const std::string water = tasks({"--scene", "dam-break"});
  for (const char* name : {"scenery,", "shadows,", "occlusion,", "water surface,", "anti-aliasing,"})
    EXPECT_TRUE(contains(water, name));
  EXPECT_FALSE(contains(tasks({"--scene", "dam-break", "--show", "particles"}), "water surface"));
}

}  // namespace
}  // namespace motes::test
