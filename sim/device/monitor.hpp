#pragma once

#include <optional>
#include <string>

#include "sim/base/platform.hpp"
#include "sim/device/gpu.hpp"

namespace motes {

struct GpuClocks {
  double core_mhz = 0;
  double memory_mhz = 0;
  double celsius = 0;
  std::string throttled_by;  // empty unless throttled; being idle does not count
};

// Reads NVML, which comes with the driver. It is loaded at run time, and may be missing.
class GpuMonitor {
 public:
  explicit GpuMonitor(const GpuInfo& gpu);
  ~GpuMonitor();
  GpuMonitor(const GpuMonitor&) = delete;
  GpuMonitor& operator=(const GpuMonitor&) = delete;

  [[nodiscard]] std::optional<GpuClocks> read() const;

 private:
  // True if the function exists and succeeds.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(library_.find(name));
    return function != nullptr && function(arguments...) == 0;
  }

  platform::SharedLibrary library_{"libnvidia-ml.so.1", "nvml.dll"};
  bool started_ = false;
  void* device_ = nullptr;
};

}  // namespace motes
