#include "app/metrics/load_monitor.hpp"

#include "sim/io/file.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

// One second on four cores.
Load load_with(double own_ms, double others_ms, double waiting_ms) {
  return {.wall_ms = 1000,
          .cpu = {.own_ms = own_ms,
                  .waiting_ms = waiting_ms,
                  .cores = 4,
                  .busy_ms = own_ms + others_ms,
                  .idle_ms = 4000 - own_ms - others_ms},
          .own_process = 7};
}

std::string load_warning(const Load& load) {
  return judge_load(load).value_or(Warning{}).text;
}

TEST(BusyMachines, AreKnownByOtherProcessesThatDelayThisOne) {
  const Warning warning = judge_load(load_with(3000, 1000, 1000)).value();
  EXPECT_EQ(warning.kind, "busy");
  EXPECT_TRUE(contains(warning.text, "other processes used 0.9 of 4 CPU cores"));
  EXPECT_TRUE(contains(warning.text, "25% of their time waiting"));
  EXPECT_TRUE(contains(load_warning(load_with(1000, 3000, 0)), "2.9 of 4"));
  EXPECT_EQ(load_warning(load_with(1000, 1000, 5)), "");  // there are cores to spare
}

TEST(BusyMachines, AreNotConfusedWithMotessOwnThreadsAndHelpers) {
  EXPECT_EQ(load_warning(load_with(3950, 50, 9000)), "");
  Load encoding = load_with(1500, 2500, 2000);
  encoding.cpu.helper_ms = 2450;
  EXPECT_EQ(load_warning(encoding), "");
}

TEST(BusyMachines, AreKnownByStealTimeThrottlingAndMissingCpuTime) {
  Load stolen = load_with(1500, 0, 0);
  stolen.cpu.stolen_ms = 500;
  EXPECT_TRUE(contains(load_warning(stolen), "hypervisor took 25%"));
  Load throttled = load_with(500, 0, 500);
  throttled.cpu.throttled_ms = 500;
  EXPECT_TRUE(contains(load_warning(throttled), "CPU quota"));
  EXPECT_TRUE(
      contains(load_warning({1000, {.own_ms = 400, .waiting_ms = {}}, true}), "only 40% of the wall time"));
}

TEST(BusyMachines, AreNotInferredFromShortIntervalsOrMissingReadings) {
  EXPECT_EQ(load_warning({20, {.own_ms = 5, .waiting_ms = 15, .cores = 4, .busy_ms = 80, .stolen_ms = 20}}),
            "");
  EXPECT_EQ(load_warning({1000, {}, true}), "");
  EXPECT_EQ(load_warning({1000, {.own_ms = 10, .waiting_ms = {}}}), "");
  // Some sandboxes list the cores, with counters that stay at zero.
  EXPECT_EQ(load_warning({1000, {.own_ms = 900, .waiting_ms = {}, .cores = 4}}), "");
}

TEST(BusyMachines, AreKnownByRivalsOnTheGpuButNotByTheDesktop) {
  const auto with = [](int own_id, const GpuProcess& other) {
    Load load = load_with(1000, 0, 0);
    load.helper_processes = {9};
    load.gpu_processes = {other, {own_id, true, true, other.utilisation ? std::optional(0.4) : std::nullopt}};
    return load_warning(load);
  };
  for (const int own_id : {7, 5007}) {  // the second is as seen from a container
    EXPECT_TRUE(contains(with(own_id, {8, true, false, 0.5}), "1 other process was using the GPU"));
    EXPECT_TRUE(contains(with(own_id, {8, false, true, 0.9}), "GPU"));  // a game
    EXPECT_EQ(with(own_id, {8, true, false, 0.0}), "");                 // an idle notebook
    EXPECT_EQ(with(own_id, {8, false, true, 0.2}), "");                 // a compositor
    EXPECT_EQ(with(own_id, {8, true, true, {}}), "");                   // a desktop program on Windows
    EXPECT_EQ(with(own_id, {9, false, true, 0.9}), "");                 // the X server
  }
  EXPECT_TRUE(contains(with(7, {8, true, false, {}}), "GPU"));
}

TEST(CpuCounters, AreReadFromProcAndControlGroups) {
  const Scratch scratch;
  const auto write = [&](const std::string& name, const std::string& text) {
    const std::filesystem::path path = scratch / name;
    std::filesystem::create_directories(path.parent_path());
    write_file(path, text);
  };
  platform::CpuCounterReader reader(scratch / ".");
  EXPECT_FALSE(reader.read().waiting_ms);
  EXPECT_EQ(reader.read().cores, 0);

  const auto stat = [](const std::string& name, int parent, const std::string& times) {
    return "1 (" + name + ") S " + std::to_string(parent) + " 0 0 0 -1 0 0 0 0 0 " + times + " 20 0\n";
  };
  write("proc/self/stat", stat("motes", 0, "900 900 1 2"));
  write("proc/11/stat", stat("ff) mpeg", platform::process_id(), "10 20 0 0"));
  write("proc/12/stat", stat("Xvfb", 0, "100 200 0 0"));
  write("proc/13/stat", stat("compiler", 0, "5000 0 0 0"));
  write("proc/self/task/1/schedstat", "5 2000000 1\n");
  write("proc/self/task/2/schedstat", "5 3000000 1\n");
  write("proc/self/cgroup", "1:cpu,cpuacct:/\n0::/a/b\n");
  write("sys/fs/cgroup/a/cpu.stat", "nr_throttled 3\nthrottled_usec 7000\n");
  write("sys/fs/cgroup/cpu/cpu.stat", "throttled_time 1000000\n");
  std::string cores = "cpu  9 9 9 9 9 9 9 9\n";
  for (int core = 0; core < 1024; ++core) cores += "cpu" + std::to_string(core) + " 1 2 3 4 5 6 7 8 0 0\n";
  write("proc/stat", cores);

  const platform::CpuCounters counters = reader.read();
  EXPECT_EQ(counters.helper_ms, 3330);
  EXPECT_EQ(reader.helpers(), (std::vector{11, 12}));
  EXPECT_EQ(counters.waiting_ms, 5);
  EXPECT_EQ(counters.throttled_ms, 8);
  EXPECT_GE(counters.cores, platform::usable_cores());
  EXPECT_EQ(counters.busy_ms, 60 * counters.cores);
  EXPECT_EQ(counters.idle_ms, 90 * counters.cores);
  EXPECT_EQ(counters.stolen_ms, 80 * counters.cores);
  EXPECT_EQ(reader.read().helper_ms, 3330);
}

}  // namespace
}  // namespace motes::test
