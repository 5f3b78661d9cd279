// The part of webgpu.h that sim/device/webgpu uses to run work and move data. See webgpu_device.cpp.
#include "sim/device/webgpu/native.hpp"
#include "web/engine/webgpu_objects.hpp"

// NOLINTBEGIN(cppcoreguidelines-owning-memory, readability-inconsistent-declaration-parameter-name)
namespace {

using emscripten::val;

// JavaScript would take an integer of 64 bits for a BigInt.
double number(std::uint64_t bytes) {
  return static_cast<double>(bytes);
}

val promptly(const val& promise) {
  return motes::web::host().call<val>("promptly", promise);
}

}  // namespace

namespace motes::webgpu::native {

bool submit(WGPUQueue queue, WGPUCommandBuffer commands) {
  queue->object.call<void>("submit", val::array(std::vector{commands->object}));
  return true;
}

void read_mapped(WGPUBuffer buffer, std::size_t mapped_bytes, std::size_t offset, std::span<std::byte> to) {
  const val mapped = buffer->object->call<val>("getMappedRange", 0, mapped_bytes);
  web::view_of<std::uint8_t>(to).call<void>("set", val::global("Uint8Array").new_(mapped, offset, to.size()));
}

}  // namespace motes::webgpu::native

void wgpuQueueWriteBuffer(WGPUQueue queue, WGPUBuffer buffer, std::uint64_t offset, const void* data,
                          std::size_t size) {
  const std::span bytes(static_cast<const std::byte*>(data), size);
  queue->object.call<void>("writeBuffer", *buffer->object, number(offset),
                           motes::web::view_of<std::uint8_t>(bytes));
  queue->device->deliver_events();
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo then) {
  const bool done = queue->device->await(promptly(queue->object.call<val>("onSubmittedWorkDone"))).fulfilled;
  then.callback(done ? WGPUQueueWorkDoneStatus_Success : WGPUQueueWorkDoneStatus_Error, then.userdata1,
                nullptr);
  return {};
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, std::size_t offset, std::size_t size,
                              WGPUBufferMapCallbackInfo then) {
  const bool mapped =
      buffer->device->await(promptly(buffer->object->call<val>("mapAsync", number(mode), offset, size)))
          .fulfilled;
  // A lost device refuses the mapping before it says that it is lost.
  if (!mapped) buffer->device->await(motes::web::host().call<val>("awaitLoss"));
  then.callback(mapped ? WGPUMapAsyncStatus_Success : WGPUMapAsyncStatus_Error, {}, then.userdata1, nullptr);
  return {};
}

void wgpuBufferUnmap(WGPUBuffer buffer) {
  buffer->object->call<void>("unmap");
}

std::uint64_t wgpuBufferGetSize(WGPUBuffer buffer) {
  return static_cast<std::uint64_t>((*buffer->object)["size"].as<double>());
}

WGPUCommandEncoder wgpuDeviceCreateCommandEncoder(WGPUDevice device,
                                                  const WGPUCommandEncoderDescriptor* /*descriptor*/) {
  return new WGPUCommandEncoderImpl{{device->object.call<val>("createCommandEncoder")}};
}

WGPUCommandBuffer wgpuCommandEncoderFinish(WGPUCommandEncoder encoder,
                                           const WGPUCommandBufferDescriptor* /*descriptor*/) {
  return new WGPUCommandBufferImpl{{encoder->object.call<val>("finish")}};
}

void wgpuCommandEncoderCopyBufferToBuffer(WGPUCommandEncoder encoder, WGPUBuffer from,
                                          std::uint64_t from_offset, WGPUBuffer to, std::uint64_t to_offset,
                                          std::uint64_t size) {
  encoder->object.call<void>("copyBufferToBuffer", *from->object, number(from_offset), *to->object,
                             number(to_offset), number(size));
}

void wgpuCommandEncoderClearBuffer(WGPUCommandEncoder encoder, WGPUBuffer buffer, std::uint64_t offset,
                                   std::uint64_t size) {
  encoder->object.call<void>("clearBuffer", *buffer->object, number(offset), number(size));
}

void wgpuCommandEncoderResolveQuerySet(WGPUCommandEncoder encoder, WGPUQuerySet queries, std::uint32_t first,
                                       std::uint32_t count, WGPUBuffer to, std::uint64_t offset) {
  encoder->object.call<void>("resolveQuerySet", queries->object, first, count, *to->object, number(offset));
}

WGPUComputePassEncoder wgpuCommandEncoderBeginComputePass(WGPUCommandEncoder encoder,
                                                          const WGPUComputePassDescriptor* descriptor) {
  val wanted = val::object();
  if (const WGPUComputePassTimestampWrites* const writes = descriptor->timestampWrites) {
    val timestamps = val::object();
    timestamps.set("querySet", writes->querySet->object);
    if (writes->beginningOfPassWriteIndex != WGPU_QUERY_SET_INDEX_UNDEFINED)
      timestamps.set("beginningOfPassWriteIndex", writes->beginningOfPassWriteIndex);
    if (writes->endOfPassWriteIndex != WGPU_QUERY_SET_INDEX_UNDEFINED)
      timestamps.set("endOfPassWriteIndex", writes->endOfPassWriteIndex);
    wanted.set("timestampWrites", timestamps);
  }
  return new WGPUComputePassEncoderImpl{{encoder->object.call<val>("beginComputePass", wanted)}};
}

void wgpuComputePassEncoderSetPipeline(WGPUComputePassEncoder pass, WGPUComputePipeline pipeline) {
  if (pipeline->compiling) {
    const auto [compiled, result] = pipeline->device->await(pipeline->object);
    if (!compiled) {
      pipeline->device->report_error("a kernel did not compile: " + result["message"].as<std::string>());
      return;
    }
    *pipeline = {{result}, pipeline->device, false};
  }
  pass->object.call<void>("setPipeline", pipeline->object);
}

void wgpuComputePassEncoderSetBindGroup(WGPUComputePassEncoder pass, std::uint32_t index, WGPUBindGroup group,
                                        std::size_t offset_count, const std::uint32_t* offsets) {
  if (offset_count == 0) {
    pass->object.call<void>("setBindGroup", index, group->object);
    return;
  }
  pass->object.call<void>("setBindGroup", index, group->object,
                          motes::web::view_of<std::uint32_t>(std::span(offsets, offset_count)), 0,
                          offset_count);
}

void wgpuComputePassEncoderDispatchWorkgroups(WGPUComputePassEncoder pass, std::uint32_t x, std::uint32_t y,
                                              std::uint32_t z) {
  pass->object.call<void>("dispatchWorkgroups", x, y, z);
}

void wgpuComputePassEncoderEnd(WGPUComputePassEncoder pass) {
  pass->object.call<void>("end");
}
// NOLINTEND(cppcoreguidelines-owning-memory, readability-inconsistent-declaration-parameter-name)
