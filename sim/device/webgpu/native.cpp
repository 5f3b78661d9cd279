#include "sim/device/webgpu/native.hpp"

#include <wgpu.h>

#include <cstring>

#include "sim/base/platform.hpp"
#include "sim/base/platform_abort.hpp"
#include "sim/base/platform_program.hpp"

namespace motes::webgpu::native {

std::vector<WGPUAdapter> find_adapters() {
#ifdef __linux__
  // Outside a desktop, the layer with which Mesa sorts the adapters prints errors about Wayland.
  if (!platform::environment("XDG_RUNTIME_DIR")) platform::set_variable("NODEVICE_SELECT", "1");
#endif
  // Beyond this percentage of its memory, a driver might otherwise start paging instead of refusing.
  const std::uint8_t memory_limit = 95;
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  // Not OpenGL, which would disturb the renderer's own context.
  extras.backends = WGPUInstanceBackend_Primary;
  extras.flags = WGPUInstanceFlag_DiscardHalLabels;
  extras.budgetForDeviceCreation = &memory_limit;
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;
  const auto instance = own(wgpuCreateInstance(&descriptor), wgpuInstanceRelease);
  if (!instance) return {};
  std::vector<WGPUAdapter> adapters(wgpuInstanceEnumerateAdapters(instance.get(), nullptr, nullptr));
  if (!adapters.empty()) wgpuInstanceEnumerateAdapters(instance.get(), nullptr, adapters.data());
  return adapters;
}

Limitation why_no_adapter() {
  return {"there is no WebGPU adapter", "WebGPU needs the GPU's driver, with Vulkan on Linux."};
}

// Where the standard reports a lost device, these two calls of wgpu-native 27 print the error and abort.
bool submit(WGPUQueue queue, WGPUCommandBuffer commands) {
  return platform::completes_without_abort([&] { wgpuQueueSubmit(queue, 1, &commands); });
}

bool poll(WGPUDevice device, bool sleeps) {
  return platform::completes_without_abort([&] { wgpuDevicePoll(device, sleeps ? 1 : 0, nullptr); });
}

void read_mapped(WGPUBuffer buffer, std::size_t mapped_bytes, std::size_t offset, std::span<std::byte> to) {
  const void* const data = wgpuBufferGetConstMappedRange(buffer, 0, mapped_bytes);
  std::memcpy(to.data(), static_cast<const std::byte*>(data) + offset, to.size());
}

bool means_out_of_memory(std::string_view error) {
  return error.find("Not enough memory left") != std::string_view::npos;
}

double nanoseconds_per_tick(WGPUQueue queue) {
  return wgpuQueueGetTimestampPeriod(queue);
}

}  // namespace motes::webgpu::native
