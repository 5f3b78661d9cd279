#include "sim/device/monitor.hpp"

#include "sim/base/text.hpp"

// Not every toolkit has the header.
#if MOTES_CUDA && __has_include(<nvml.h>)
#include <nvml.h>
#endif

namespace motes {

GpuMonitor::GpuMonitor(const GpuInfo& gpu) : started_(call("nvmlInit_v2")) {
  if (started_ && !call("nvmlDeviceGetHandleByPciBusId_v2", gpu.bus_id.c_str(), &device_)) device_ = nullptr;
}

GpuMonitor::~GpuMonitor() {
  if (started_) call("nvmlShutdown");
}

std::optional<GpuClocks> GpuMonitor::read() const {
#ifdef NVML_API_VERSION
  unsigned core = 0;
  unsigned memory = 0;
  unsigned celsius = 0;
  unsigned long long reasons = 0;
  if (device_ == nullptr || !call("nvmlDeviceGetClockInfo", device_, NVML_CLOCK_SM, &core) ||
      !call("nvmlDeviceGetClockInfo", device_, NVML_CLOCK_MEM, &memory)) {
    return std::nullopt;
  }
  // Not every card reports these two; they then stay 0.
  call("nvmlDeviceGetTemperature", device_, NVML_TEMPERATURE_GPU, &celsius);
  call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons);
  std::vector<std::string_view> causes;
  if ((reasons & (nvmlClocksThrottleReasonSwPowerCap | nvmlClocksThrottleReasonHwPowerBrakeSlowdown)) != 0)
    causes.emplace_back("power");
  if ((reasons & (nvmlClocksThrottleReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown)) != 0)
    causes.emplace_back("heat");
  if (causes.empty() && (reasons & nvmlClocksThrottleReasonHwSlowdown) != 0)
    causes.emplace_back("the hardware");
  return GpuClocks{static_cast<double>(core), static_cast<double>(memory), static_cast<double>(celsius),
                   join(causes)};
#else
  return std::nullopt;
#endif
}

}  // namespace motes
