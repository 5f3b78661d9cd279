#include "sim/base/platform_load.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>
#include <sstream>
#include <string>

#include "sim/base/platform.hpp"
#include "sim/base/platform_files.hpp"
#include "sim/base/text.hpp"

#ifdef _WIN32
#include <windows.h>
#endif
#ifdef __linux__
#include <sched.h>
#endif

namespace motes::platform {
namespace {

constexpr double proc_tick_ms = 10;  // USER_HZ is 100 in Linux's ABI

std::optional<double> process_cpu_ms() {
#ifdef _WIN32
  std::array<FILETIME, 4> times{};  // creation, exit, kernel, user
  if (!GetProcessTimes(GetCurrentProcess(), &times[0], &times[1], &times[2], &times[3])) return std::nullopt;
  const auto ms = [](const FILETIME& time) {
    return (0x1p32 * time.dwHighDateTime + time.dwLowDateTime) / 1e4;
  };
  return ms(times[2]) + ms(times[3]);
#else
  timespec time{};
  if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time) != 0) return std::nullopt;
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
#endif
}

// The entries of a folder that are named by a number. A process may end while they are listed.
std::vector<int> ids_in(const std::filesystem::path& folder) {
  std::vector<int> ids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (const auto id = parse_number(entry->path().filename().string())) ids.push_back(static_cast<int>(*id));
  }
  return ids;
}

struct ProcessStat {
  std::string name;
  int parent = 0;
  double cpu_ms = 0;
  double finished_children_ms = 0;
};

ProcessStat read_process_stat(const std::filesystem::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line);
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(") ");  // the name may itself hold brackets and spaces
  if (open == std::string::npos || close == std::string::npos) return {};
  std::istringstream words(line.substr(close + 2));
  std::string state;
  words >> state;
  std::array<double, 14> fields{};  // ppid, nine others, utime, stime, cutime, cstime
  for (double& field : fields) words >> field;
  return {line.substr(open + 1, close - open - 1), static_cast<int>(fields[0]),
          proc_tick_ms * (fields[10] + fields[11]), proc_tick_ms * (fields[12] + fields[13])};
}

// These work to show Motes's own frames.
bool is_display_server(std::string_view name) {
  constexpr std::array<std::string_view, 14> names{
      "X",    "Xorg",   "Xvfb",        "Xvnc",     "Xtigervnc", "Xwayland", "kwin_x11", "kwin_wayland",
      "sway", "weston", "gnome-shell", "cinnamon", "Hyprland",  "xfwm4"};
  return std::ranges::find(names, name) != names.end();
}

std::optional<double> run_queue_ms(const std::filesystem::path& tasks) {
  std::optional<double> total;
  for (const int id : ids_in(tasks)) {
    std::ifstream stream(tasks / std::to_string(id) / "schedstat");
    double running_ns = 0;
    double waiting_ns = 0;
    // A kernel that keeps no such statistics reports zeros.
    if (stream >> running_ns >> waiting_ns && running_ns > 0) total = total.value_or(0) + waiting_ns / 1e6;
  }
  return total;
}

bool may_run_on([[maybe_unused]] int core) {
#ifdef __linux__
  cpu_set_t allowed;
  return sched_getaffinity(process_id(), sizeof allowed, &allowed) != 0 || CPU_ISSET(core, &allowed);
#else
  return true;
#endif
}

void add_core_times(const std::filesystem::path& stat, CpuCounters& counters) {
  std::ifstream stream(stat);
  for (std::string line; std::getline(stream, line) && line.starts_with("cpu");) {
    std::istringstream words(line);
    std::string name;
    words >> name;
    const auto core = parse_number(name.substr(3));  // the first line is the total, and has no number
    if (!core || !may_run_on(static_cast<int>(*core))) continue;
    std::array<double, 8> ticks{};
    for (double& field : ticks) words >> field;
    const auto [user, nice, system, idle, io_wait, interrupts, soft_interrupts, steal] = ticks;
    ++counters.cores;
    counters.busy_ms += proc_tick_ms * (user + nice + system);
    counters.idle_ms += proc_tick_ms * (idle + io_wait);
    counters.stolen_ms += proc_tick_ms * steal;
  }
}

double throttled_ms_in(const std::filesystem::path& group) {
  std::ifstream stream(group / "cpu.stat");
  std::string key;
  for (double value = 0; stream >> key >> value;) {
    if (key == "throttled_usec") return value / 1e3;  // version 2 of control groups
    if (key == "throttled_time") return value / 1e6;  // version 1
  }
  return 0;
}

// The quota may be set on this process's group or on any above it.
double cgroup_throttled_ms(const std::filesystem::path& root) {
  double total = 0;
  for (const auto& group : cgroup_folders(root, "cpu")) total += throttled_ms_in(group);
  return total;
}

}  // namespace

double CpuCounterReader::read_helper_ms() {
  double total = read_process_stat(root_ / "proc/self").finished_children_ms;
  std::map<int, bool> running;
  for (const int id : ids_in(root_ / "proc")) {
    bool& helper = running[id];
    if (const auto known = is_helper_.find(id); known != is_helper_.end() && !known->second) continue;
    const ProcessStat stat = read_process_stat(root_ / "proc" / std::to_string(id));
    helper = stat.parent == process_id() || is_display_server(stat.name);
    if (helper) total += stat.cpu_ms + stat.finished_children_ms;
  }
  is_helper_ = std::move(running);
  return total;
}

CpuCounters CpuCounterReader::read() {
  CpuCounters counters;
  counters.helper_ms = read_helper_ms();
  counters.throttled_ms = cgroup_throttled_ms(root_);
  counters.waiting_ms = run_queue_ms(root_ / "proc/self/task");
  counters.own_ms = process_cpu_ms();
  add_core_times(root_ / "proc/stat", counters);
  return counters;
}

std::vector<int> CpuCounterReader::helpers() const {
  std::vector<int> ids;
  for (const auto& [id, helper] : is_helper_) {
    if (helper) ids.push_back(id);
  }
  return ids;
}

}  // namespace motes::platform
