#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/timeline.hpp"
#include "sim/device/buffer.hpp"

struct CUstream_st;

// A wrapper of the CUDA runtime that needs no CUDA headers. gpu.cpp implements it, or gpu_absent.cpp in a build
// without CUDA.
namespace motes {

struct GpuInfo {
  int index = 0;
  std::string name;
  int capability = 0;  // 90 for 9.0
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int max_cooperative_blocks = 0;  // guaranteed to be co-resident in a cooperative launch
  double clock_hz = 0;
  double fp64_slowdown = 1;
  std::uint64_t cache_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::string bus_id;
  std::string problem = {};  // why it cannot be used, if it was tried and failed
};

// Why an optional feature is unavailable, and how to enable it.
struct Limitation {
  std::string cause;
  std::string fix;
};

struct GpuList {
  std::vector<GpuInfo> devices;
  std::string driver;
  Limitation limitation;  // if there are no devices
  double start_ms = 0;    // the time taken to initialise CUDA and create its context
  int chosen = 0;         // the device that was tried and works

  // Tries the devices in turn, or only `wanted`, since each takes time and memory. `problem_with` returns
  // nothing for one that works. If none does, the list is emptied and `limitation` says why.
  void choose(std::optional<int> wanted, const std::function<std::string(int device)>& problem_with);
};

// Never throws: having no GPU is not an error.
GpuList detect_gpus(std::optional<int> wanted = std::nullopt);

namespace cuda {

// These act on the calling thread's current device, and throw GpuError.
void select_device(int index);
void* allocate(MemorySpace space, std::size_t bytes);  // null if memory has run out
void release(MemorySpace space, void* data) noexcept;
void copy(void* to, const void* from, std::size_t bytes);
void clear(void* data, std::size_t bytes);
std::uint64_t free_memory();
void wait_for_device();  // for the work of every stream, including other libraries'

// Whether a sticky error has made CUDA unusable in this process. Non-blocking and thread-safe.
bool is_lost(int device) noexcept;

}  // namespace cuda

// A CUDA stream whose work is timed by pooled events.
class GpuQueue {
 public:
  explicit GpuQueue(int device);
  ~GpuQueue();
  GpuQueue(const GpuQueue&) = delete;
  GpuQueue& operator=(const GpuQueue&) = delete;

  [[nodiscard]] const GpuInfo& info() const { return info_; }
  [[nodiscard]] CUstream_st* stream() const;

  // Times what `enqueue` puts on the stream, and checks that it launched.
  template <class Enqueue>
  void time(const Task& task, const Enqueue& enqueue) {
    const ProfilerRange range(task.name);
    if (timed_) begin();
    enqueue();
    end(task);
  }
  // For work that a kernel counts as it runs. `counted` is called after it ends, and adds to the last task.
  void add_work(std::function<Work()> counted);

  void set_timed(bool timed) { timed_ = timed; }

  // Call this after OpenGL has used the GPU. The context switch back would be charged to the next timed
  // kernel, so an empty kernel is launched before the start event.
  void expect_context_switch() { switching_ = true; }

  // Between host and device, in either direction.
  void copy(void* to, const void* from, std::size_t bytes) const;

  void clear(void* data, std::size_t bytes) const;
  void wait() const;

  // Eight bytes of device memory, for a kernel's scalar result.
  [[nodiscard]] const Buffer& word();

  // Waits for the queued work, then reads its events. They have all completed, so this does not stall.
  void finish(Timeline& timeline);

 private:
  struct Handles;

  void begin();
  void end(const Task& task);

  GpuInfo info_;
  bool timed_ = true;
  bool switching_ = false;
  std::unique_ptr<Handles> handles_;
  Buffer word_;
};

}  // namespace motes
