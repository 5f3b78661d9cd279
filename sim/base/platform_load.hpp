#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

// What the operating system reports about the use of the CPU.
namespace motes::platform {

// Running totals in milliseconds, so only the difference of two means anything. Linux supplies all of them,
// and other systems only the first.
struct CpuCounters {
  std::optional<double> own_ms;      // CPU time of this process's threads
  std::optional<double> waiting_ms;  // time that they spent ready to run, but without a core
  double helper_ms = 0;              // CPU time of its child processes and of display servers
  double throttled_ms = 0;           // time that it was stopped by a control group's quota

  // Summed over the cores that this process may use.
  int cores = 0;
  double busy_ms = 0;
  double idle_ms = 0;
  double stolen_ms = 0;  // by a hypervisor
};

class CpuCounterReader {
 public:
  // The folder that holds proc/ and sys/.
  explicit CpuCounterReader(std::filesystem::path root = "/") : root_(std::move(root)) {}

  // Only processes that are new since the last call are examined, so later calls are cheap.
  CpuCounters read();

  // The child processes and display servers that the last `read` found.
  [[nodiscard]] std::vector<int> helpers() const;

 private:
  double read_helper_ms();

  std::filesystem::path root_;
  std::map<int, bool> is_helper_;  // by process id
};

}  // namespace motes::platform
