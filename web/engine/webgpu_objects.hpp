#pragma once

#include <webgpu.h>

#include <memory>
#include <vector>

#include "web/engine/host.hpp"

// What webgpu.h's handles point to in the page: the browser's own objects.
namespace motes::web {

struct GpuObject {
  val object;
};

// A buffer's memory is freed with its last reference, since the garbage collector would be far too late.
using SharedGpuBuffer = std::shared_ptr<val>;

}  // namespace motes::web

// NOLINTBEGIN(readability-identifier-naming): the names are webgpu.h's
struct WGPUAdapterImpl : motes::web::GpuObject {};
struct WGPUBindGroupLayoutImpl : motes::web::GpuObject {};
struct WGPUCommandBufferImpl : motes::web::GpuObject {};
struct WGPUCommandEncoderImpl : motes::web::GpuObject {};
struct WGPUComputePassEncoderImpl : motes::web::GpuObject {};
struct WGPUPipelineLayoutImpl : motes::web::GpuObject {};
struct WGPUQuerySetImpl : motes::web::GpuObject {};
struct WGPUShaderModuleImpl : motes::web::GpuObject {};

struct WGPUDeviceImpl : motes::web::GpuObject {
  WGPUDeviceLostCallbackInfo on_lost;
  WGPUUncapturedErrorCallbackInfo on_error;

  void report_error(const std::string& message);
  // Passes on the errors and the loss that the host has heard of.
  void deliver_events();
  motes::web::Settled await(const emscripten::val& promise);
};

struct WGPUQueueImpl : motes::web::GpuObject {
  WGPUDevice device;
};

// `object` is a promise until the pipeline is first used, so that several compile at once.
struct WGPUComputePipelineImpl : motes::web::GpuObject {
  WGPUDevice device;
  bool compiling = true;
};

struct WGPUBufferImpl {
  motes::web::SharedGpuBuffer object;
  WGPUDevice device;
};

struct WGPUBindGroupImpl : motes::web::GpuObject {
  std::vector<motes::web::SharedGpuBuffer> buffers;
};
// NOLINTEND(readability-identifier-naming)
