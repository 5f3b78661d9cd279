#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <variant>

#include "sim/device/device.hpp"
#include "sim/device/webgpu/handle.hpp"
#include "sim/device/webgpu/kernel.hpp"

namespace motes::webgpu {

class Context;

// What a Buffer's handle points to. Every chunk but the last has Context::chunk_bytes.
struct Allocation {
  std::vector<Handle<WGPUBuffer>> chunks;
  std::size_t bytes;  // a multiple of 16

  static const Allocation& of(const void* handle) { return *static_cast<const Allocation*>(handle); }
};

struct Pipeline {
  const Context* context;
  Handle<WGPUBindGroupLayout> storage_layout;
  Handle<WGPUComputePipeline> pipeline;
};

// Commands are encoded only on submission, since a pass must know from its start whether it ends a task.
struct Recording {
  struct Dispatch {
    const Pipeline* pipeline;
    Handle<WGPUBindGroup> storage;
    std::array<std::uint32_t, 3> uniform_offsets;
    std::array<std::uint32_t, 2> groups = {};
  };
  struct Timestamp {
    Handle<WGPUQuerySet> queries;
    std::uint32_t index;  // even at the start of a task, and odd at its end
  };
  using Other = std::function<void(WGPUCommandEncoder)>;

  std::vector<std::variant<Dispatch, Timestamp, Other>> commands;
  std::vector<std::byte> uniforms;
  double estimated_ms = 0;
  std::thread::id in_task = {};  // the thread that is in the middle of a task, if any
};

// The result of an asynchronous call. Its callback shares it, since that may run after a failed wait.
class Completion {
 public:
  enum class Status : std::uint8_t { pending, succeeded, failed };

  [[nodiscard]] Status status() const { return *status_; }

  // Give the first as the callback's userdata. The callback must pass it to the second, once.
  [[nodiscard]] void* userdata() const { return std::make_unique<Completion>(*this).release(); }
  static void complete(void* userdata, bool success) {
    const std::unique_ptr<Completion> copy(static_cast<Completion*>(userdata));
    *copy->status_ = success ? Status::succeeded : Status::failed;
  }

 private:
  std::shared_ptr<std::atomic<Status>> status_ = std::make_shared<std::atomic<Status>>(Status::pending);
};

// The one WebGPU device of an adapter, which all the process's queues share.
class Context {
 public:
  static constexpr std::size_t guaranteed_binding_bytes = 128 << 20;
  static constexpr std::size_t max_uniform_bytes = 16 << 10;
  static constexpr std::size_t uniform_ring_bytes = 1 << 20;
  static constexpr std::size_t offset_alignment = 256;

  struct Range {
    WGPUBuffer buffer;
    std::size_t offset;
    std::size_t bytes;
    auto operator<=>(const Range&) const = default;
  };

  // With `guaranteed`, it has only the limits and the features that every adapter has. Throws GpuError.
  Context(WGPUAdapter adapter, DeviceInfo description, bool guaranteed);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() = default;

  DeviceInfo info;
  double flops_per_ms = 1e7;
  std::atomic<double> warm_flops_per_ms = 0;  // see Device::raise_clocks
  MemorySpace memory;
  std::atomic<std::int64_t> allocated_bytes = 0;

  [[nodiscard]] WGPUDevice device() const { return device_.get(); }
  [[nodiscard]] WGPUQueue queue() const { return queue_.get(); }
  [[nodiscard]] std::size_t chunk_bytes() const { return chunk_bytes_; }

  [[nodiscard]] bool is_lost() const noexcept { return lost_; }
  void lose(const std::string& why);

  // Throws GpuError or OutOfMemory if the device is lost, or has reported an error since the last call.
  void check(std::string_view doing);

  // Waits for what has been submitted. The lock must not be held.
  void wait();

  // Returns whether the call succeeded. Throws GpuError if the device is lost.
  bool wait_for(const Completion& completion);

  // The functions after this one need the lock, as does any use of a Recording that has been added.
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  Handle<WGPUBuffer> make_buffer(std::size_t bytes, WGPUBufferUsage usage);  // null if memory has run out
  const Pipeline& pipeline_for(const Kernel& kernel, std::size_t buffer_count);
  [[nodiscard]] std::size_t pipeline_count() const { return pipelines_.size(); }
  Handle<WGPUBindGroup> bind(const Pipeline& pipeline, std::vector<Range> ranges);
  void forget_bindings() { bind_groups_.clear(); }  // they keep their buffers allocated

  void add(Recording& recording) { recordings_.push_back(&recording); }
  void remove(Recording& recording) { std::erase(recordings_, &recording); }
  void submit(Recording& recording);
  // All but the recordings that another thread is adding a task to, whose times would be spoilt. The
  // commands of `then`, which has no uniforms, follow them in the same submission.
  void submit_all(Recording then = {});

 private:
  void request_device(WGPUAdapter adapter, bool guaranteed);
  void make_uniform_ring();
  Pipeline compile(const Kernel& kernel);
  std::size_t encode_pass(WGPUCommandEncoder encoder, const Recording& recording, std::uint32_t uniforms,
                          std::size_t next) const;
  std::uint32_t upload_uniforms(std::span<const std::byte> bytes);
  void note_error(const std::string& message);
  std::string take_error();

  std::mutex error_mutex_;
  std::string error_;
  std::string why_lost_;
  std::atomic<bool> lost_ = false;

  std::mutex mutex_;
  Handle<WGPUDevice> device_;
  Handle<WGPUQueue> queue_;
  std::size_t chunk_bytes_ = 0;
  Handle<WGPUBuffer> uniform_ring_;
  std::vector<std::byte> ring_copy_ = std::vector<std::byte>(uniform_ring_bytes);
  std::atomic<std::size_t> ring_offset_ = 0;  // for the next submission; 0 after each wait
  Handle<WGPUBindGroupLayout> uniform_layout_;
  Handle<WGPUBindGroup> uniform_group_;
  std::vector<Handle<WGPUBuffer>> placeholders_;
  std::map<std::string, Pipeline> pipelines_;
  std::map<std::pair<const Pipeline*, std::vector<Range>>, Handle<WGPUBindGroup>> bind_groups_;
  std::vector<Recording*> recordings_;
};

}  // namespace motes::webgpu
