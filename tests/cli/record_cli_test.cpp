#include <fmt/format.h>

#include "app/application/video_check.hpp"
#include "sim/base/platform.hpp"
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

  static bool has_ffmpeg() { return run({"ffprobe", "-version"}).status == 0; }

  static std::string probe(const std::string& video, const std::string& entries) {
    return run({"ffprobe", "-v", "error", "-count_frames", "-show_entries", "stream=" + entries, "-of",
                "compact", "file:" + video})
        .out;
  }

  // Returns the variable that makes this shell script stand in for ffmpeg. In it, $real is the real one.
  [[nodiscard]] Words stand_in(const std::string& script) const {
    const std::string path = platform::environment("PATH").value_or("");
    write_file(programs / "ffmpeg",
               fmt::format("#!/bin/sh\nPATH='{}'\nreal=$(command -v ffmpeg)\n{}\n", path, script));
    std::filesystem::permissions(programs / "ffmpeg", std::filesystem::perms::owner_all);
    return {"PATH=" + programs.folder().string()};
  }

  Scratch scratch;
  Scratch programs;
};

TEST_F(Videos, ContainEveryFrameWhateverTheirName) {
  if (!has_ffmpeg()) GTEST_SKIP() << "ffmpeg is not installed";
  for (const auto& [name, expected] :
       {std::pair{"-a $(b); 'c' 100%d.mp4", "width=162|height=92|nb_read_frames=12"},
        {"d:e.GIF", "width=161|height=91|nb_read_frames=4"}}) {
    const Finished finished = motes(small_render + Words{"-o", scratch / name});
    ASSERT_EQ(finished.status, 0) << finished.err;
    EXPECT_TRUE(contains(probe(scratch / name, "width,height,nb_read_frames"), expected));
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

  // The second stops reading its input, which must not end Motes with SIGPIPE.
  for (const char* script : {"exit 3", "echo ' V..... libx264 x'"}) {
    const Finished failed = motes(small_render + Words{"-o", video}, stand_in(script));
    EXPECT_EQ(failed.status, 1);
    EXPECT_TRUE(contains(failed.err, "was not written"));
    EXPECT_EQ(read_file(video), "precious");
    EXPECT_EQ(scratch.file_count(), 1U);
  }
}

TEST_F(Videos, AreH264WithTheirColoursTagged) {
  if (!has_ffmpeg()) GTEST_SKIP() << "ffmpeg is not installed";
  ASSERT_EQ(motes(small_render + Words{"-o", scratch / "a.mp4"}).status, 0);
  EXPECT_TRUE(contains(
      probe(scratch / "a.mp4", "codec_name,color_range,color_space,color_transfer,color_primaries"),
      "codec_name=h264|color_range=tv|color_space=bt709|color_transfer=iec61966-2-1|color_primaries=bt709"));
}

TEST_F(Videos, UseAnotherH264EncoderOrAreRefused) {
  const auto with_encoder = [&](const char* encoder) {
    return motes(
        small_render + Words{"-o", scratch / "a.mp4"},
        stand_in(fmt::format(
            R"(case "$*" in *-encoders*) echo ' V..... {} x';; *) echo "$*" >&2; exit 1;; esac)", encoder)));
  };
  const Finished refused = with_encoder("mpeg4");
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(contains(refused.err, "needs an H.264 encoder"));
  EXPECT_TRUE(contains(with_encoder("libopenh264").err, "-c:v libopenh264"));
  EXPECT_EQ(scratch.file_count(), 0U);
}

// A limit on file size makes ffmpeg's writes fail as on a full disk. Whatever its version, it then exits with
// 0.
TEST_F(Videos, NeverReplaceAGoodFileWhenTheDiskFills) {
  if (!has_ffmpeg()) GTEST_SKIP() << "ffmpeg is not installed";
  const Words full_disk = stand_in(R"(trap '' XFSZ; ulimit -f 2; "$real" "$@"; exit 0)");
  for (const std::string& video : {scratch / "old.mp4", scratch / "old.gif"}) {
    write_file(video, "precious");
    const Finished failed = motes(small_render + Words{"-o", video}, full_disk);
    EXPECT_EQ(failed.status, 1);
    EXPECT_TRUE(contains(failed.err, "was not written"));
    EXPECT_EQ(read_file(video), "precious");
  }
  EXPECT_EQ(scratch.file_count(), 2U);
}

TEST_F(Videos, AreIncompleteWhereverTheyAreCutOff) {
  if (!has_ffmpeg()) GTEST_SKIP() << "ffmpeg is not installed";
  for (const std::string& video : {scratch / "a.mp4", scratch / "a.gif"}) {
    ASSERT_EQ(motes(small_render + Words{"-o", video}).status, 0);
    const auto complete = [&] {
      return video.ends_with("gif") ? is_complete_gif(video, 4) : is_complete_mp4(video);
    };
    EXPECT_TRUE(complete());
    EXPECT_FALSE(is_complete_gif(video, 5));
    for (auto size = std::filesystem::file_size(video); size > 0;) {
      std::filesystem::resize_file(video, size -= 1 + size / 500);
      ASSERT_FALSE(complete()) << video << " " << size;
    }
  }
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
  for (const char* name : {"scenery,", "caustics,", "water surface,", "anti-aliasing,", "spray,"})
    EXPECT_TRUE(contains(water, name));
  const std::string spheres = tasks({"--scene", "dam-break", "--show", "particles"});
  for (const char* name : {"scenery,", "shadows,", "occlusion,", "anti-aliasing,"})
    EXPECT_TRUE(contains(spheres, name));
  EXPECT_FALSE(contains(spheres, "water surface"));
}

}  // namespace
}  // namespace motes::test
