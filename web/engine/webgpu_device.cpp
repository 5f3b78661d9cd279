// The part of webgpu.h that sim/device/webgpu uses to make objects, on top of the browser's WebGPU. A call
// that has a callback suspends the engine until it can be answered.
#include <fmt/format.h>

#include "sim/device/webgpu/native.hpp"
#include "web/engine/webgpu_objects.hpp"

// NOLINTBEGIN(cppcoreguidelines-owning-memory, readability-inconsistent-declaration-parameter-name)
namespace {

using emscripten::val;
using motes::web::host;
using motes::webgpu::text_of;
using motes::webgpu::view_of;

// For what has no object in it.
val from_json(const motes::Json& json) {
  return val::global("JSON").call<val>("parse", motes::dump(json, -1));
}

val object_of(std::initializer_list<std::pair<const char*, val>> members) {
  val object = val::object();
  for (const auto& [name, value] : members) object.set(name, value);
  return object;
}

std::string message_of(const val& error) {
  return error["message"].as<std::string>();
}

// It is freed by wgpuAdapterInfoFreeMembers.
WGPUStringView copy_of(const val& text) {
  return {strdup(text.as<std::string>().c_str()), WGPU_STRLEN};
}

}  // namespace

void WGPUDeviceImpl::report_error(const std::string& message) {
  WGPUDevice self = this;
  on_error.callback(&self, WGPUErrorType_Validation, view_of(message), on_error.userdata1, nullptr);
}

void WGPUDeviceImpl::deliver_events() {
  WGPUDevice self = this;
  if (const val error = host().call<val>("takeGpuError"); error.isString())
    report_error(error.as<std::string>());
  if (const val why = host()["whyGpuLost"]; why.isString())
    on_lost.callback(&self, WGPUDeviceLostReason_Unknown, view_of(why.as<std::string>()), on_lost.userdata1,
                     nullptr);
}

motes::web::Settled WGPUDeviceImpl::await(const val& promise) {
  motes::web::Settled settled = motes::web::await(promise);
  deliver_events();
  return settled;
}

namespace motes::webgpu::native {

std::vector<WGPUAdapter> find_adapters() {
  const val adapter = host()["adapter"];
  return adapter.isNull() ? std::vector<WGPUAdapter>() : std::vector{new WGPUAdapterImpl{{adapter}}};
}

Limitation why_no_adapter() {
  const val why = host()["whyNoAdapter"];
  return {why["cause"].as<std::string>(), why["fix"].as<std::string>()};
}

bool poll(WGPUDevice device, bool /*sleeps*/) {
  device->deliver_events();
  return true;
}

bool means_out_of_memory(std::string_view error) {
  return error.starts_with("out of memory");
}

double nanoseconds_per_tick(WGPUQueue /*queue*/) {
  return 1;
}

}  // namespace motes::webgpu::native

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter /*adapter*/, WGPUAdapterInfo* info) {
  const val about = host()["adapterInfo"];
  info->device = copy_of(about["name"]);
  info->backendType = WGPUBackendType_WebGPU;
  info->adapterType = about["discrete"].as<bool>() ? WGPUAdapterType_DiscreteGPU : WGPUAdapterType_Unknown;
  if (about["software"].as<bool>()) info->adapterType = WGPUAdapterType_CPU;
  return WGPUStatus_Success;
}

void wgpuAdapterInfoFreeMembers(WGPUAdapterInfo info) {
  std::free(const_cast<char*>(info.device.data));  // NOLINT(*-const-cast, *-no-malloc)
}

WGPUBool wgpuAdapterHasFeature(WGPUAdapter adapter, WGPUFeatureName feature) {
  return static_cast<WGPUBool>(feature == WGPUFeatureName_TimestampQuery &&
                               adapter->object["features"].call<bool>("has", val("timestamp-query")));
}

WGPUStatus wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits* limits) {
  const auto limit = [&](const char* name) {
    return static_cast<std::uint64_t>(adapter->object["limits"][name].as<double>());
  };
  limits->maxStorageBufferBindingSize = limit("maxStorageBufferBindingSize");
  limits->maxBufferSize = limit("maxBufferSize");
  return WGPUStatus_Success;
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor* descriptor,
                                    WGPURequestDeviceCallbackInfo then) {
  const WGPULimits& limits = *descriptor->requiredLimits;
  const val wanted = from_json(
      {{"requiredFeatures", std::vector<std::string>(descriptor->requiredFeatureCount, "timestamp-query")},
       {"requiredLimits",
        {{"maxStorageBufferBindingSize", limits.maxStorageBufferBindingSize},
         {"maxBufferSize", limits.maxBufferSize}}}});
  const auto [opened, device] = motes::web::await(adapter->object.call<val>("requestDevice", wanted));
  if (opened) {
    host().call<void>("useDevice", device);
    then.callback(WGPURequestDeviceStatus_Success,
                  new WGPUDeviceImpl{
                      {device}, descriptor->deviceLostCallbackInfo, descriptor->uncapturedErrorCallbackInfo},
                  {}, then.userdata1, nullptr);
  } else {
    then.callback(WGPURequestDeviceStatus_Error, nullptr, view_of(message_of(device)), then.userdata1, nullptr);
  }
  return {};
}

WGPUQueue wgpuDeviceGetQueue(WGPUDevice device) {
  return new WGPUQueueImpl{{device->object["queue"]}, device};
}

void wgpuDevicePushErrorScope(WGPUDevice device, WGPUErrorFilter /*filter*/) {
  device->object.call<void>("pushErrorScope", val("out-of-memory"));
}

WGPUFuture wgpuDevicePopErrorScope(WGPUDevice device, WGPUPopErrorScopeCallbackInfo then) {
  const auto [answered, error] = device->await(device->object.call<val>("popErrorScope"));
  then.callback(WGPUPopErrorScopeStatus_Success,
                answered && error.isNull() ? WGPUErrorType_NoError : WGPUErrorType_OutOfMemory, {},
                then.userdata1, nullptr);
  return {};
}

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice device, const WGPUBufferDescriptor* descriptor) {
  const val buffer = device->object.call<val>(
      "createBuffer", from_json({{"size", descriptor->size}, {"usage", descriptor->usage}}));
  const auto destroy = [](val* object) {
    object->call<void>("destroy");
    delete object;
  };
  return new WGPUBufferImpl{{new val(buffer), destroy}, device};
}

WGPUBindGroupLayout wgpuDeviceCreateBindGroupLayout(WGPUDevice device,
                                                    const WGPUBindGroupLayoutDescriptor* descriptor) {
  motes::Json entries = motes::Json::array();
  for (const WGPUBindGroupLayoutEntry& entry : std::span(descriptor->entries, descriptor->entryCount)) {
    const char* type = entry.buffer.type == WGPUBufferBindingType_Storage ? "storage" : "read-only-storage";
    if (entry.buffer.type == WGPUBufferBindingType_Uniform) type = "uniform";
    entries.push_back({{"binding", entry.binding},
                       {"visibility", entry.visibility},
                       {"buffer", {{"type", type}, {"hasDynamicOffset", entry.buffer.hasDynamicOffset != 0}}}});
  }
  return new WGPUBindGroupLayoutImpl{
      {device->object.call<val>("createBindGroupLayout", from_json({{"entries", entries}}))}};
}

WGPUBindGroup wgpuDeviceCreateBindGroup(WGPUDevice device, const WGPUBindGroupDescriptor* descriptor) {
  val entries = val::array();
  std::vector<motes::web::SharedGpuBuffer> buffers;
  for (const WGPUBindGroupEntry& entry : std::span(descriptor->entries, descriptor->entryCount)) {
    const val range = object_of({{"buffer", *buffers.emplace_back(entry.buffer->object)},
                                 {"offset", val(static_cast<double>(entry.offset))},
                                 {"size", val(static_cast<double>(entry.size))}});
    entries.call<void>("push", object_of({{"binding", val(entry.binding)}, {"resource", range}}));
  }
  const val wanted = object_of({{"layout", descriptor->layout->object}, {"entries", entries}});
  return new WGPUBindGroupImpl{{device->object.call<val>("createBindGroup", wanted)}, std::move(buffers)};
}

WGPUPipelineLayout wgpuDeviceCreatePipelineLayout(WGPUDevice device,
                                                  const WGPUPipelineLayoutDescriptor* descriptor) {
  val layouts = val::array();
  for (WGPUBindGroupLayout layout : std::span(descriptor->bindGroupLayouts, descriptor->bindGroupLayoutCount))
    layouts.call<void>("push", layout->object);
  return new WGPUPipelineLayoutImpl{
      {device->object.call<val>("createPipelineLayout", object_of({{"bindGroupLayouts", layouts}}))}};
}

WGPUShaderModule wgpuDeviceCreateShaderModule(WGPUDevice device, const WGPUShaderModuleDescriptor* descriptor) {
  const auto* const source = reinterpret_cast<const WGPUShaderSourceWGSL*>(descriptor->nextInChain);  // NOLINT
  return new WGPUShaderModuleImpl{
      {device->object.call<val>("createShaderModule", object_of({{"code", val(text_of(source->code))}}))}};
}

// Compiling it synchronously would stall the browser's own drawing.
WGPUComputePipeline wgpuDeviceCreateComputePipeline(WGPUDevice device,
                                                    const WGPUComputePipelineDescriptor* descriptor) {
  const val stage = object_of({{"module", descriptor->compute.module->object},
                               {"entryPoint", val(text_of(descriptor->compute.entryPoint))}});
  const val wanted = object_of({{"layout", descriptor->layout->object}, {"compute", stage}});
  return new WGPUComputePipelineImpl{{device->object.call<val>("createComputePipelineAsync", wanted)}, device};
}

WGPUQuerySet wgpuDeviceCreateQuerySet(WGPUDevice device, const WGPUQuerySetDescriptor* descriptor) {
  return new WGPUQuerySetImpl{{device->object.call<val>(
      "createQuerySet", from_json({{"type", "timestamp"}, {"count", descriptor->count}}))}};
}

void wgpuQuerySetRelease(WGPUQuerySet queries) {
  queries->object.call<void>("destroy");
  delete queries;
}

#define MOTES_RELEASE(Type)                     \
  void wgpu##Type##Release(WGPU##Type handle) { \
    delete handle;                              \
  }
MOTES_RELEASE(BindGroup)
MOTES_RELEASE(BindGroupLayout)
MOTES_RELEASE(Buffer)
MOTES_RELEASE(CommandBuffer)
MOTES_RELEASE(CommandEncoder)
MOTES_RELEASE(ComputePassEncoder)
MOTES_RELEASE(ComputePipeline)
MOTES_RELEASE(Device)
MOTES_RELEASE(PipelineLayout)
MOTES_RELEASE(Queue)
MOTES_RELEASE(ShaderModule)
// NOLINTEND(cppcoreguidelines-owning-memory, readability-inconsistent-declaration-parameter-name)
