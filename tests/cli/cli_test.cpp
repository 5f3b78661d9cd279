#include "sim/io/file.hpp"
#include "sim/io/table.hpp"
#include "tests/support/process.hpp"

namespace motes::test {
namespace {

void expect_refusal(const Words& arguments, std::string_view cause) {
  const Finished finished = motes(arguments);
  EXPECT_EQ(finished.status, 2) << finished.err;
  EXPECT_EQ(finished.out, "");
  EXPECT_TRUE(contains(finished.err, cause));
}

bool can_render() {
  return contains(motes({"doctor"}).out, "Offscreen   ok");
}

TEST(Cli, PrintsHelpAndVersion) {
  EXPECT_TRUE(contains(motes({"--help"}).out, "--transfer"));
  EXPECT_TRUE(contains(motes({"run", "--help"}).out, "--steps"));
  EXPECT_TRUE(motes({"--version"}).out.starts_with("motes " MOTES_VERSION));
}

TEST(Cli, ListsTheValidNamesForAnUnknownOne) {
  expect_refusal({"run", "--scene", "tidle"}, "tidal, fountain");
  expect_refusal({"run", "--backend", "cuda"}, "auto, cpu-scalar, cpu, gpu");
  expect_refusal({"run", "--model", "sph"}, "field, nbody");
  expect_refusal({"run", "--transfer", "fast"}, "interop, pinned, pageable, round-trip");
  expect_refusal({"run", "--precision", "half"}, "f32, f64");
  expect_refusal({"run", "--set", "mass=1"}, "dt, G");
  expect_refusal({"rnu"}, "run, render");
}

TEST(Cli, RefusesWrongCalls) {
  expect_refusal({"run", "-n", "0"}, "--particles");
  expect_refusal({"run", "--steps", "-1"}, "--steps");
  expect_refusal({"run", "--threads", "0"}, "--threads");
  expect_refusal({"run", "--bogus"}, "--bogus");
  expect_refusal({"run", "missing.csv"}, "'missing.csv': No such file");
  expect_refusal({"run", "--scene", "figure-eight", "-n", "5"}, "fixed bodies");
  expect_refusal({"run", "--scene", "tidal", "--model", "nbody"}, "cannot run");
  expect_refusal({"run", "--backend", "gpu", "--disable", "cuda,webgpu"}, "not available: CUDA was turned off");
  expect_refusal({"run", "-n", "900G"}, "the largest count that fits is");
  expect_refusal({"run", "--steps", "1G", "--save", "/no/such/folder.csv"}, "cannot write");
  expect_refusal({"render", "-o", "shot.jpg"}, ".png");
  expect_refusal({"render", "-o", "shot.png", "--size", "big"}, "WIDTHxHEIGHT");
}

TEST(Cli, NeverRunsOnTheCpuWhenAskedForAGpuThatIsHidden) {
  const Words hidden{"CUDA_VISIBLE_DEVICES=-1", "VK_DRIVER_FILES=/no/such/driver.json",
                     "VK_ICD_FILENAMES=/no/such/driver.json"};
  const Finished finished = motes({"run", "--backend", "gpu"}, hidden);
  EXPECT_EQ(finished.status, 2);
  EXPECT_TRUE(contains(finished.err, "not available"));
  EXPECT_EQ(motes({"run", "-n", "33", "--json"}, hidden).json()["backend"], "cpu");
}

TEST(Cli, ChecksTheForcesAndTheEnergy) {
  const Words tree{"run", "--scene", "plummer", "--model", "tree",
                   "-n",  "3k",      "--steps", "3",       "--check-forces"};
  const Json coarse = motes(tree + Words{"--set", "theta=0.9", "--json"}).json();
  const Json fine = motes(tree + Words{"--set", "theta=0.3", "--json"}).json();
  EXPECT_EQ(fine["force_error"]["sample"], 3000);
  EXPECT_LT(fine["force_error"]["p99"], coarse["force_error"]["p50"]);
  EXPECT_LE(coarse["force_error"]["p99"], coarse["force_error"]["max"]);
  EXPECT_NEAR(fine["energy_drift"], 0, 1e-5);
  EXPECT_TRUE(contains(motes(tree).out, "float64 direct sum"));
  expect_refusal({"run", "--scene", "ball-pit", "--check-forces"}, "nbody and tree");
}

TEST(Cli, ReportsSubStepsAndTheTimeTheyReach) {
  const Json run = motes({"run", "--scene", "dam-break", "-n", "1025", "--steps", "7", "--json"}).json();
  EXPECT_GT(run["sub_steps"], 1);
  EXPECT_NEAR(run["time"], 7 * run["parameters"]["dt"].get<double>() / run["sub_steps"].get<int>(), 1e-12);
  EXPECT_NEAR(run["end"]["mass"], 3000, 0.01);
}

TEST(Cli, EveryListedSceneRuns) {
  const Json scenes = motes({"scenes", "--json"}).json();
  EXPECT_EQ(scenes[0]["name"], "tidal");
  EXPECT_GE(scenes.size(), 7U);
  for (const Json& scene : scenes) {
    EXPECT_NE(scene["description"], "");
    EXPECT_EQ(motes({"run", "--scene", scene["name"], "--steps", "2", "--json"}).json()["model"],
              scene["model"]);
  }
}

TEST(Cli, RunReportsThePromisedKeys) {
  const Json json = motes({"run", "--scene", "plummer", "-n", "1,025", "--steps", "10", "--backend", "cpu",
                           "--threads", "2", "--set", "dt=0.1", "--json"})
                        .json();
  EXPECT_EQ(json["format"], 1);
  EXPECT_EQ(json["n"], 1025);
  EXPECT_EQ(json["steps"], 10);
  EXPECT_NEAR(json["time"], 1, 1e-12);
  EXPECT_EQ(json["machine"]["threads"], 2);
  for (const char* key : {"cpu", "simd", "gpu", "driver"}) EXPECT_TRUE(json["machine"].contains(key)) << key;
  for (const char* key : {"mean", "median", "p05", "p95"}) EXPECT_GT(json["step_ms"][key], 0) << key;
  EXPECT_EQ(json["stages_ms"].size(), 1U);
  EXPECT_LE(json["stages_ms"]["kernel"]["median"], json["step_ms"]["median"]);
  for (const char* when : {"start", "end"}) {
    EXPECT_NEAR(json[when]["mass"], 1, 1e-6);
    EXPECT_EQ(json[when]["centre_of_mass"].size(), 3U);
    EXPECT_EQ(json[when]["momentum"].size(), 3U);
    EXPECT_NEAR(json[when]["kinetic_energy"], 0.25, 0.03);
    EXPECT_NEAR(json[when]["potential_energy"], -0.5, 0.05);
  }
}

TEST(Cli, NoStepsSavesExactlyWhatWasLoaded) {
  const Scratch scratch;
  const std::string table =
      "id,x,y,z,vx,vy,vz,mass\n7,0.1,4485513.72,0,1e-30,0,0,5e+41\n3,0.2,4485513.73,0,0,0,0,1\n";
  write_file(scratch / "in %s.csv", table);
  const Json json =
      motes({"run", scratch / "in %s.csv", "--steps", "0", "--save", scratch / "out.csv", "--json"}).json();
  EXPECT_TRUE(json["step_ms"].is_null());
  EXPECT_EQ(json["scene"], "in %s.csv");
  EXPECT_EQ(read_file(scratch / "out.csv"), table);
}

TEST(Cli, ASavedRunContinuesAsIfUnbroken) {
  const Scratch scratch;
  for (const char* precision : {"f32", "f64"}) {
    const auto run = [&](const Words& more) {
      ASSERT_EQ(motes(Words{"run", "--backend", "cpu-scalar", "--precision", precision, "--set", "dt=0.01",
                            "--set", "softening=0.02"} +
                      more)
                    .status,
                0);
    };
    run({"--scene", "plummer", "-n", "33", "--steps", "40", "--save", scratch / "whole.csv"});
    run({"--scene", "plummer", "-n", "33", "--steps", "20", "--save", scratch / "half.csv"});
    run({scratch / "half.csv", "--steps", "20", "--save", scratch / "half.csv"});
    EXPECT_EQ(read_file(scratch / "half.csv"), read_file(scratch / "whole.csv")) << precision;
  }
}

TEST(Cli, AFailedRunLeavesTheOldFileAlone) {
  const Scratch scratch;
  write_file(scratch / "out.csv", "old");
  const Finished exploded =
      motes({"run", "--scene", "cube", "-n", "33", "--set", "dt=1e30", "--save", scratch / "out.csv"});
  EXPECT_EQ(exploded.status, 1);
  EXPECT_TRUE(contains(exploded.err, "no longer finite"));
  EXPECT_EQ(read_file(scratch / "out.csv"), "old");
  EXPECT_EQ(scratch.file_count(), 1U);
  const Finished full = motes({"run", "-n", "33", "--save", "/dev/full"});
  EXPECT_EQ(full.status, 1);
  EXPECT_TRUE(contains(full.err, "No space left"));
}

TEST(Cli, WithNoDisplayRunsHeadlessAndSaysSo) {
  const Finished finished = motes({"--disable", "cuda,webgpu"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_TRUE(contains(finished.err, "no display"));
  EXPECT_TRUE(contains(finished.out, "tidal"));
  EXPECT_TRUE(contains(finished.out, "GB/s"));
}

TEST(Cli, DoctorExplainsWhatIsMissing) {
  const Finished finished = motes({"doctor", "--disable", "cuda,webgpu"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_TRUE(contains(finished.out, "CPU         ok"));
  EXPECT_TRUE(contains(finished.out, "GPU         no   CUDA was turned off"));
  EXPECT_TRUE(contains(finished.out, "Window      no   there is no display"));
}

TEST(Cli, RenderWritesTheLastFrameOrEveryFrame) {
  if (!can_render()) GTEST_SKIP() << "no OpenGL";
  const Scratch scratch;
  const Words render{"render", "-n", "1025", "--frames", "3", "--size", "161x97", "--json", "-o"};
  const Json json = motes(render + Words{scratch / "100%.png"}).json();
  EXPECT_EQ(scratch.file_count(), 1U);
  EXPECT_EQ(json["steps"], 3);
  EXPECT_GE(json["frame_ms"]["mean"], json["step_ms"]["mean"]);
  EXPECT_GT(json["stages_ms"]["draw"]["median"], 0);
  const std::string last = read_file(scratch / "100%.png");
  EXPECT_EQ(last.substr(12, 12), std::string("IHDR\0\0\0\xA1\0\0\0\x61", 12));

  ASSERT_EQ(motes(render + Words{scratch / "f%04d.png"}).status, 0);
  EXPECT_EQ(scratch.file_count(), 4U);
  EXPECT_EQ(read_file(scratch / "f0002.png"), last);
  EXPECT_NE(read_file(scratch / "f0000.png"), last);
}

TEST(Cli, RenderDrawsTheOverlayAtAnySize) {
  if (!can_render()) GTEST_SKIP() << "no OpenGL";
  const Scratch scratch;
  for (const char* size : {"1x1", "1024x768"}) {
    const Json json =
        motes({"render", "--overlay", "--size", size, "--frames", "2", "--json", "-o", scratch / "shot.png"})
            .json();
    EXPECT_GT(json["stages_ms"]["ui"]["median"], 0);
  }
}

TEST(Cli, RenderFallsBackFromInteropAndSaysWhy) {
  SKIP_WITHOUT_GPU();
  if (!can_render()) GTEST_SKIP() << "no OpenGL";
  const Scratch scratch;
  const Finished finished = motes({"render", "--backend", "gpu", "--disable", "interop", "-n", "1025", "--json",
                                   "-o", scratch / "shot.png"});
  EXPECT_TRUE(contains(finished.err, "no interop"));
  EXPECT_EQ(finished.json()["transfer"], "pinned");
  EXPECT_FALSE(finished.json()["stages_ms"].contains("interop"));
}

}  // namespace
}  // namespace motes::test
