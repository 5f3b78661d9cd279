#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/timeline.hpp"
#include "sim/device/backend.hpp"
#include "sim/device/buffer.hpp"

namespace motes {

// A GPU. What its API does not report is 0 or empty.
struct DeviceInfo {
  int index = 0;
  std::string name;
  std::string details = {};  // for people
  int capability = 0;        // 90 for 9.0
  int multiprocessors = 0;   // or as many as would be about as fast; it sets the first particle count
  int threads_per_multiprocessor = 0;
  std::size_t shared_bytes_per_multiprocessor = 0;
  std::size_t shared_bytes_per_block = 0;  // the most that a kernel can ask for
  double clock_hz = 0;
  double fp64_slowdown = 1;
  std::uint64_t cache_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::string bus_id = {};
  std::string problem = {};  // why it cannot be used, if it was tried and failed

  std::string adapter_api = {};  // what WebGPU runs on, such as "vulkan"
  bool software = false;         // the CPU imitates it, so it must never be called a GPU
  bool has_timestamps = true;    // otherwise each task is waited for, and timed by the host's clock
};

// The GPUs of one backend.
struct DeviceList {
  Backend backend = Backend::gpu;
  std::vector<DeviceInfo> devices = {};
  std::string driver = {};
  Limitation limitation = {};  // if there are no devices
  double start_ms = 0;         // the time taken to initialise the API and create its context
  int chosen = 0;              // the device that was tried and works

  // Tries the devices in turn, or only `wanted`, since each takes time and memory. `problem_with` returns
  // nothing for one that works. If none does, the list is emptied and `limitation` says why.
  void choose(std::optional<int> wanted, const std::function<std::string(int device)>& problem_with);
};

// Work that runs in order on one device, and its timing. A GPU's queue returns before the work is done, so many
// steps can be queued and then waited for once.
class Queue {
 public:
  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;

  // Times what `enqueue` puts on the queue, and checks that it started.
  template <class Enqueue>
  void time(const Task& task, const Enqueue& enqueue) {
    const ProfilerRange range(task.name);
    begin_task();
    enqueue();
    end_task(task);
  }
  void set_timed(bool timed) { timed_ = timed; }
  [[nodiscard]] bool timed() const { return timed_; }

  // Turns the timers off for its lifetime.
  class Untimed {
   public:
    explicit Untimed(Queue& queue) : queue_(&queue), was_timed_(std::exchange(queue.timed_, false)) {}
    ~Untimed() { queue_->timed_ = was_timed_; }
    Untimed(const Untimed&) = delete;
    Untimed& operator=(const Untimed&) = delete;

   private:
    Queue* queue_;
    bool was_timed_;
  };

  // Submits what `enqueue` puts on the queue as one graph, if the API has those. It must not wait for the
  // device, nor time anything. This pays if each call has the same kernels, whatever their arguments.
  virtual void as_graph(const std::function<void()>& enqueue) { enqueue(); }

  // Within the device's memory, or between it and the host's.
  virtual void copy(const Buffer& to, const Buffer& from, std::size_t bytes) const = 0;

  virtual void wait() const = 0;

  // Waits, and then adds the spans of the tasks that were timed since the last call.
  virtual void finish(Timeline& timeline) = 0;
  [[nodiscard]] virtual std::size_t unfinished_tasks() const = 0;

  // A kernel that does nothing, to measure what a launch costs.
  virtual void launch_nothing() const {}

  // How many kernels the device has compiled at their first use. Each can take as long as a whole warm-up.
  [[nodiscard]] virtual std::size_t kernels_compiled() const { return 0; }

  // Call this after OpenGL has used the GPU, so that the context switch back is not charged to the next task.
  virtual void expect_context_switch() {}

  // The API's own object, such as a CUDA stream, for code that was compiled outside Motes.
  [[nodiscard]] virtual void* native_handle() const { return nullptr; }

 private:
  virtual void begin_task() = 0;
  virtual void end_task(const Task& task) = 0;

  bool timed_ = true;
};

// A processor with its memory. Unless noted, its calls throw GpuError.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  // Where the particles are kept.
  [[nodiscard]] virtual MemorySpace memory() const = 0;
  // The host memory that it copies fastest.
  [[nodiscard]] virtual MemorySpace pinned_memory() const { return host_space(); }

  // Of its own memory, in bytes. Nothing if that is the host's, as on the CPU or an integrated GPU.
  [[nodiscard]] virtual std::optional<double> free_memory() const = 0;
  [[nodiscard]] virtual double largest_buffer() const { return HUGE_VAL; }

  [[nodiscard]] virtual std::unique_ptr<Queue> make_queue() const = 0;

  // Where the API has a current device per thread, selects this one for the calling thread.
  virtual void make_current() const {}

  // Waits for the work of every queue, including those of other libraries.
  virtual void wait_for_all() const {}

  // Whether it has failed for the rest of the process. It does not block or throw, and is thread-safe.
  [[nodiscard]] virtual bool is_lost() const noexcept { return false; }

  // A GPU's multiply-add rate, in flops per second, in one timed run on `queue` of at most a few tens of
  // milliseconds. The CPU's rate depends on the threads, and is measured in sim/ceilings.
  [[nodiscard]] virtual double time_arithmetic(Queue& /*queue*/, bool /*f64*/) const { return 0; }

  // Call this before timing anything. A driver may slow an idle GPU's clocks, and be slow to raise them again.
  virtual void raise_clocks() const {}
};

// The time that the device took for what `enqueue` puts on the queue.
double time_on(Queue& queue, const std::function<void()>& enqueue);

}  // namespace motes
