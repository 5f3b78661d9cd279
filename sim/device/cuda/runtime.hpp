#pragma once

#include "sim/device/device.hpp"

struct CUstream_st;

// The CUDA runtime as a Device. Only code that is built with CUDA may include this.
namespace motes::cuda {

// These act on the calling thread's current device, and throw GpuError.
const MemorySpace& device_space();
const MemorySpace& pinned_space();
void copy(void* to, const void* from, std::size_t bytes);  // synchronous, in any direction

// A stream whose work is timed by pooled events.
class Queue final : public motes::Queue {
 public:
  explicit Queue(int device);
  ~Queue() override;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] CUstream_st* stream() const;
  [[nodiscard]] void* native_handle() const override { return stream(); }

  // For work that a kernel counts as it runs. `counted` is called after it ends, and adds to the last task.
  void add_work(std::function<Work()> counted);

  // An empty kernel is then launched before the next start event.
  void expect_context_switch() override { switching_ = true; }

  void as_graph(const std::function<void()>& enqueue) override;
  void copy(const Buffer& to, const Buffer& from, std::size_t bytes) const override;
  void copy(void* to, const void* from, std::size_t bytes) const;
  void clear(void* data, std::size_t bytes) const;
  void launch_nothing() const override;
  void wait() const override;

  // Eight bytes of device memory, for a kernel's scalar result.
  [[nodiscard]] const Buffer& word();

  // The events have all completed by the time that they are read, so reading them does not stall.
  void finish(Timeline& timeline) override;
  [[nodiscard]] std::size_t unfinished_tasks() const override;

 private:
  struct Handles;

  void begin_task() override;
  void end_task(const Task& task) override;

  DeviceInfo info_;
  bool switching_ = false;
  std::unique_ptr<Handles> handles_;
  Buffer word_;
};

}  // namespace motes::cuda
