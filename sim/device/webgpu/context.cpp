#include "sim/device/webgpu/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "sim/base/error.hpp"
#include "sim/base/timeline.hpp"
#include "sim/device/webgpu/memory.hpp"
#include "sim/device/webgpu/native.hpp"

namespace motes::webgpu {
namespace {

constexpr std::size_t max_chunk_bytes = std::size_t{1} << 31;  // so that a shader's indices fit an i32
constexpr std::size_t max_cached_bind_groups = 2048;
constexpr double max_spin_ms = 2;
constexpr const char* driver_failed = "its driver failed, or was reset";

WGPUBindGroupLayoutEntry layout_entry(std::size_t binding, WGPUBufferBindingType type) {
  WGPUBindGroupLayoutEntry entry{};
  entry.binding = static_cast<std::uint32_t>(binding);
  entry.visibility = WGPUShaderStage_Compute;
  entry.buffer.type = type;
  entry.buffer.hasDynamicOffset = type == WGPUBufferBindingType_Uniform ? 1 : 0;
  return entry;
}

Handle<WGPUBindGroupLayout> make_layout(WGPUDevice device,
                                        const std::vector<WGPUBindGroupLayoutEntry>& entries) {
  const WGPUBindGroupLayoutDescriptor descriptor{nullptr, {}, entries.size(), entries.data()};
  return own(wgpuDeviceCreateBindGroupLayout(device, &descriptor), wgpuBindGroupLayoutRelease);
}

Handle<WGPUBindGroup> make_group(WGPUDevice device, WGPUBindGroupLayout layout,
                                 const std::vector<Context::Range>& ranges) {
  std::vector<WGPUBindGroupEntry> entries;
  entries.reserve(ranges.size());
  for (const Context::Range& range : ranges) {
    entries.push_back({nullptr, static_cast<std::uint32_t>(entries.size()), range.buffer, range.offset,
                       range.bytes, nullptr, nullptr});
  }
  const WGPUBindGroupDescriptor descriptor{nullptr, {}, layout, entries.size(), entries.data()};
  return own(wgpuDeviceCreateBindGroup(device, &descriptor), wgpuBindGroupRelease);
}

// The compiler's message gives a line of the joined text, as in "wgsl:12:5".
std::string place_of_error(const std::string& message, const Source& source) {
  for (const std::string_view mark : {"─ wgsl:", "─ :"}) {
    const std::size_t at = message.find(mark);
    std::size_t line = 0;
    if (at != std::string::npos &&
        std::from_chars(message.data() + at + mark.size(), message.data() + message.size(), line).ec ==
            std::errc())
      return " at " + source.locate(line);
  }
  return "";
}

}  // namespace

Context::Context(WGPUAdapter adapter, DeviceInfo description, bool guaranteed)
    : info(std::move(description)), memory(make_memory(*this)) {
  request_device(adapter, guaranteed);
  queue_ = own(wgpuDeviceGetQueue(device()), wgpuQueueRelease);
  make_uniform_ring();
  check("starting");
}

void Context::request_device(WGPUAdapter adapter, bool guaranteed) {
  WGPULimits offered{};
  if (wgpuAdapterGetLimits(adapter, &offered) != WGPUStatus_Success)
    throw GpuError("WebGPU did not report the adapter's limits");
  chunk_bytes_ = guaranteed ? guaranteed_binding_bytes
                            : std::bit_floor(std::min<std::uint64_t>({offered.maxStorageBufferBindingSize,
                                                                      offered.maxBufferSize, max_chunk_bytes}));
  // Only the sizes of buffers are raised, so a kernel that runs on one adapter runs on all.
  WGPULimits limits{};
  std::memset(&limits, 0xFF, sizeof(limits));  // undefined, which means the guaranteed value
  limits.nextInChain = nullptr;
  limits.maxStorageBufferBindingSize = limits.maxBufferSize = chunk_bytes_;

  const WGPUFeatureName timestamps = WGPUFeatureName_TimestampQuery;
  WGPUDeviceDescriptor descriptor{};
  descriptor.requiredLimits = &limits;
  descriptor.requiredFeatureCount = info.has_timestamps ? 1 : 0;
  descriptor.requiredFeatures = &timestamps;
  descriptor.deviceLostCallbackInfo = {
      nullptr, WGPUCallbackMode_AllowSpontaneous,
      [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* self, void*) {
        static_cast<Context*>(self)->lose(text_of(message));
      },
      this, nullptr};
  descriptor.uncapturedErrorCallbackInfo = {
      nullptr,
      [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void* self, void*) {
        static_cast<Context*>(self)->note_error(text_of(message));
      },
      this, nullptr};
  // A native implementation answers before it returns.
  wgpuAdapterRequestDevice(
      adapter, &descriptor,
      {nullptr, WGPUCallbackMode_AllowSpontaneous,
       [](WGPURequestDeviceStatus status, WGPUDevice made, WGPUStringView message, void* self, void*) {
         auto& context = *static_cast<Context*>(self);
         if (status == WGPURequestDeviceStatus_Success) {
           context.device_ = own(made, wgpuDeviceRelease);
         } else {
           context.note_error(text_of(message));
         }
       },
       this, nullptr});
  if (!device_) throw GpuError("WebGPU could not open the adapter: " + take_error());
}

void Context::make_uniform_ring() {
  uniform_ring_ =
      make_buffer(uniform_ring_bytes + max_uniform_bytes, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
  if (!uniform_ring_) throw GpuError("WebGPU could not start: the GPU's memory is full");
  constexpr WGPUBufferBindingType type = WGPUBufferBindingType_Uniform;
  uniform_layout_ =
      make_layout(device(), {layout_entry(0, type), layout_entry(1, type), layout_entry(2, type)});
  const Range window{uniform_ring_.get(), 0, max_uniform_bytes};
  uniform_group_ = make_group(device(), uniform_layout_.get(), {window, window, window});
}

void Context::note_error(const std::string& message) {
  const std::scoped_lock lock(error_mutex_);
  if (error_.empty()) error_ = message;
}

std::string Context::take_error() {
  const std::scoped_lock lock(error_mutex_);
  return lost_ ? "the device was lost: " + why_lost_ : std::exchange(error_, {});
}

void Context::lose(const std::string& why) {
  const std::scoped_lock lock(error_mutex_);
  if (!lost_.exchange(true)) why_lost_ = why;
}

void Context::check(std::string_view doing) {
  const std::string error = take_error();
  if (native::means_out_of_memory(error))
    throw OutOfMemory(fmt::format("WebGPU ran out of memory while {}", doing));
  if (!error.empty()) throw GpuError(fmt::format("WebGPU failed while {}: {}", doing, error));
}

bool Context::wait_for(const Completion& completion) {
  // Waking from a sleep takes as long as a small step. A software adapter needs the core, though.
  const double spin_until_ms = info.software ? 0 : now_ms() + max_spin_ms;
  while (!lost_ && completion.status() == Completion::Status::pending) {
    if (!native::poll(device(), now_ms() > spin_until_ms)) lose(driver_failed);
  }
  ring_offset_ = 0;
  if (lost_) check("waiting for the device");
  return completion.status() == Completion::Status::succeeded;
}

void Context::wait() {
  if (lost_) check("waiting for the device");
  const Completion done;
  wgpuQueueOnSubmittedWorkDone(queue(), {nullptr, WGPUCallbackMode_AllowSpontaneous,
                                         [](WGPUQueueWorkDoneStatus status, void* completion, void*) {
                                           Completion::complete(completion,
                                                                status == WGPUQueueWorkDoneStatus_Success);
                                         },
                                         done.userdata(), nullptr});
  if (!wait_for(done)) throw GpuError("WebGPU failed while waiting for the device");
}

Handle<WGPUBuffer> Context::make_buffer(std::size_t bytes, WGPUBufferUsage usage) {
  const WGPUBufferDescriptor descriptor{nullptr, {}, usage, bytes, 0};
  wgpuDevicePushErrorScope(device(), WGPUErrorFilter_OutOfMemory);
  const Handle<WGPUBuffer> buffer = own(wgpuDeviceCreateBuffer(device(), &descriptor), wgpuBufferRelease);
  const Completion made;
  wgpuDevicePopErrorScope(
      device(), {nullptr, WGPUCallbackMode_AllowSpontaneous,
                 [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView, void* completion, void*) {
                   Completion::complete(completion, type == WGPUErrorType_NoError);
                 },
                 made.userdata(), nullptr});
  const bool fitted = wait_for(made);
  try {
    check("allocating memory");
  } catch (const OutOfMemory&) {
    return nullptr;
  }
  return fitted ? buffer : nullptr;
}

Pipeline Context::compile(const Kernel& kernel) {
  const auto check_compiled = [&] {
    if (const std::string error = take_error(); !error.empty()) {
      throw GpuError(fmt::format("the kernel {} did not compile{}: {}", kernel.entry_,
                                 place_of_error(error, kernel.source_), error));
    }
  };
  const WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, view_of(kernel.code_)};
  const WGPUShaderModuleDescriptor of_module{&source.chain, {}};
  const auto module = own(wgpuDeviceCreateShaderModule(device(), &of_module), wgpuShaderModuleRelease);
  check_compiled();

  std::vector<WGPUBindGroupLayoutEntry> entries;
  entries.reserve(kernel.writes_.size());
  for (const bool writes : kernel.writes_) {
    entries.push_back(layout_entry(
        entries.size(), writes ? WGPUBufferBindingType_Storage : WGPUBufferBindingType_ReadOnlyStorage));
  }
  const Handle<WGPUBindGroupLayout> storage_layout = make_layout(device(), entries);
  const std::array groups{uniform_layout_.get(), storage_layout.get()};
  const WGPUPipelineLayoutDescriptor of_layout{nullptr, {}, groups.size(), groups.data()};
  const auto layout = own(wgpuDeviceCreatePipelineLayout(device(), &of_layout), wgpuPipelineLayoutRelease);
  const WGPUComputePipelineDescriptor of_pipeline{nullptr,
                                                  view_of(kernel.entry_),
                                                  layout.get(),
                                                  {nullptr, module.get(), view_of(kernel.entry_), 0, nullptr}};
  const auto pipeline =
      own(wgpuDeviceCreateComputePipeline(device(), &of_pipeline), wgpuComputePipelineRelease);
  check_compiled();
  return {this, storage_layout, pipeline};
}

const Pipeline& Context::pipeline_for(const Kernel& kernel, std::size_t buffer_count) {
  if (buffer_count != kernel.writes_.size())
    throw std::logic_error(kernel.entry_ + " was given the wrong number of buffers");
  if (kernel.pipeline_ == nullptr || kernel.pipeline_->context != this) {
    const std::string key = fmt::format("{} {}\n{}", kernel.entry_, buffer_count, kernel.code_);
    auto known = pipelines_.find(key);
    if (known == pipelines_.end()) known = pipelines_.emplace(key, compile(kernel)).first;
    kernel.pipeline_ = &known->second;
  }
  return *kernel.pipeline_;
}

Handle<WGPUBindGroup> Context::bind(const Pipeline& pipeline, std::vector<Range> ranges) {
  // A placeholder for each slot, since a buffer that is written must not be bound twice.
  for (std::size_t slot = 0; slot < ranges.size(); ++slot) {
    if (ranges[slot].buffer != nullptr) continue;
    while (placeholders_.size() <= slot) {
      Handle<WGPUBuffer> buffer = make_buffer(max_uniform_bytes, WGPUBufferUsage_Storage);
      if (!buffer) throw OutOfMemory("the GPU's memory is full");
      placeholders_.push_back(std::move(buffer));
    }
    ranges[slot] = {placeholders_[slot].get(), 0, max_uniform_bytes};
  }
  std::pair key{&pipeline, std::move(ranges)};
  if (const auto known = bind_groups_.find(key); known != bind_groups_.end()) return known->second;
  if (bind_groups_.size() >= max_cached_bind_groups) forget_bindings();
  Handle<WGPUBindGroup> group = make_group(device(), pipeline.storage_layout.get(), key.second);
  check("binding buffers");
  bind_groups_.emplace(std::move(key), group);
  return group;
}

// A pass takes the start of a task, the dispatches that follow, and the end of a task, whichever there are.
std::size_t Context::encode_pass(WGPUCommandEncoder encoder, const Recording& recording, std::uint32_t uniforms,
                                 std::size_t next) const {
  const auto& commands = recording.commands;
  WGPUComputePassTimestampWrites writes{nullptr, WGPU_QUERY_SET_INDEX_UNDEFINED,
                                        WGPU_QUERY_SET_INDEX_UNDEFINED};
  const auto take_timestamp = [&](std::uint32_t parity, std::uint32_t& index) {
    const auto* const stamp =
        next < commands.size() ? std::get_if<Recording::Timestamp>(&commands[next]) : nullptr;
    if (stamp == nullptr || stamp->index % 2 != parity) return;
    writes.querySet = stamp->queries.get();
    index = stamp->index;
    ++next;
  };
  take_timestamp(0, writes.beginningOfPassWriteIndex);
  const std::size_t first = next;
  while (next < commands.size() && std::holds_alternative<Recording::Dispatch>(commands[next])) ++next;
  const std::size_t end = next;
  take_timestamp(1, writes.endOfPassWriteIndex);

  const WGPUComputePassDescriptor descriptor{nullptr, {}, writes.querySet != nullptr ? &writes : nullptr};
  const auto pass =
      own(wgpuCommandEncoderBeginComputePass(encoder, &descriptor), wgpuComputePassEncoderRelease);
  for (std::size_t k = first; k < end; ++k) {
    const auto& dispatch = std::get<Recording::Dispatch>(commands[k]);
    wgpuComputePassEncoderSetPipeline(pass.get(), dispatch.pipeline->pipeline.get());
    std::array offsets = dispatch.uniform_offsets;
    for (std::uint32_t& offset : offsets) offset += uniforms;
    wgpuComputePassEncoderSetBindGroup(pass.get(), 0, uniform_group_.get(), offsets.size(), offsets.data());
    wgpuComputePassEncoderSetBindGroup(pass.get(), 1, dispatch.storage.get(), 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroups(pass.get(), dispatch.groups[0], dispatch.groups[1], 1);
  }
  wgpuComputePassEncoderEnd(pass.get());
  return next;
}

// Returns their offset in the ring. A write is ordered after earlier submissions, so any place would be safe.
// But steps tend to repeat their uniforms, and need no write if they also get the same place.
std::uint32_t Context::upload_uniforms(std::span<const std::byte> bytes) {
  std::size_t offset = ring_offset_;
  if (offset + bytes.size() > uniform_ring_bytes) offset = 0;
  ring_offset_ = offset + bytes.size();
  const auto copy = std::span(ring_copy_).subspan(offset, bytes.size());
  if (!std::ranges::equal(copy, bytes)) {
    wgpuQueueWriteBuffer(queue(), uniform_ring_.get(), offset, bytes.data(), bytes.size());
    std::ranges::copy(bytes, copy.begin());
  }
  return static_cast<std::uint32_t>(offset);
}

void Context::submit(Recording& recording) {
  if (recording.commands.empty()) return;
  const Recording batch =
      std::exchange(recording, {.commands = {}, .uniforms = {}, .in_task = recording.in_task});
  check("running kernels");
  const std::uint32_t uniforms = upload_uniforms(batch.uniforms);
  const auto encoder = own(wgpuDeviceCreateCommandEncoder(device(), nullptr), wgpuCommandEncoderRelease);
  for (std::size_t next = 0; next < batch.commands.size();) {
    if (const auto* const other = std::get_if<Recording::Other>(&batch.commands[next])) {
      (*other)(encoder.get());
      ++next;
    } else {
      next = encode_pass(encoder.get(), batch, uniforms, next);
    }
  }
  const auto commands = own(wgpuCommandEncoderFinish(encoder.get(), nullptr), wgpuCommandBufferRelease);
  check("recording commands");  // first, since submitting invalid ones would lose the device
  if (!native::submit(queue(), commands.get())) lose(driver_failed);
  check("running kernels");
}

void Context::submit_all(Recording then) {
  Recording* last = nullptr;
  for (Recording* const recording : recordings_) {
    const bool is_free =
        recording->in_task == std::thread::id() || recording->in_task == std::this_thread::get_id();
    if (!is_free || recording->commands.empty()) continue;
    if (last != nullptr) submit(*last);
    last = recording;
  }
  if (last != nullptr) std::ranges::move(then.commands, std::back_inserter(last->commands));
  submit(last != nullptr ? *last : then);
}

}  // namespace motes::webgpu
