#include <fmt/format.h>

#include "sim/device/gpu.hpp"

namespace motes {

void GpuList::choose(std::optional<int> wanted, const std::function<std::string(int device)>& problem_with) {
  std::string problems;
  for (GpuInfo& gpu : devices) {
    if (wanted && gpu.index != *wanted) continue;
    gpu.problem = problem_with(gpu.index);
    if (gpu.problem.empty()) {
      chosen = gpu.index;
      return;
    }
    problems +=
        fmt::format("{}GPU {} ({}): {}", problems.empty() ? "" : "; ", gpu.index, gpu.name, gpu.problem);
  }
  if (problems.empty()) return;  // there is no such device, which Machine::require explains
  limitation = {problems, std::string(wanted && devices.size() > 1 ? "Try another --device. " : "") +
                              "Close other programs that use the GPU. If it is new to this machine, delete "
                              "build/ so that Motes is compiled for it."};
  devices.clear();
}

}  // namespace motes
