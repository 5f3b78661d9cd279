#pragma once

#include <span>
#include <vector>

#include "sim/device/backend.hpp"
#include "sim/device/webgpu/handle.hpp"

// All that is taken from wgpu-native's extensions to webgpu.h. web/engine has the same for a browser.
namespace motes::webgpu::native {

// A browser draws with the same device. wgpu-native cannot share a buffer with OpenGL.
#ifdef __EMSCRIPTEN__
inline constexpr bool shares_buffers_with_renderer = true;
#else
inline constexpr bool shares_buffers_with_renderer = false;
#endif

// The adapters stay valid for the rest of the process.
std::vector<WGPUAdapter> find_adapters();
Limitation why_no_adapter();

// These two return false if the device has failed. It must not be used again.
[[nodiscard]] bool submit(WGPUQueue queue, WGPUCommandBuffer commands);
// Runs the callbacks that are due, unless another thread does. With `sleeps`, it first waits for all
// submissions.
[[nodiscard]] bool poll(WGPUDevice device, bool sleeps);

// Reads a buffer whose first `mapped_bytes` are mapped.
void read_mapped(WGPUBuffer buffer, std::size_t mapped_bytes, std::size_t offset, std::span<std::byte> to);

// wgpu-native 27 reports that as a validation error.
bool means_out_of_memory(std::string_view error);

double nanoseconds_per_tick(WGPUQueue queue);

}  // namespace motes::webgpu::native
