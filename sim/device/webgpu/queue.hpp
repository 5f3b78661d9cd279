#pragma once

#include <initializer_list>
#include <span>
#include <type_traits>

#include "sim/device/device.hpp"
#include "sim/device/webgpu/handle.hpp"
#include "sim/device/webgpu/kernel.hpp"

namespace motes::webgpu {

class Context;
struct Recording;

// What a dispatch binds to one storage buffer of a kernel. An empty buffer or a null handle is bound as a few
// bytes of no meaning.
struct Binding {
  // NOLINTBEGIN(*-explicit-*)
  Binding(const Buffer& buffer) : handle(buffer.data()) {}
  Binding(const void* buffer_handle) : handle(buffer_handle) {}  // such as VertexRange::vertices
  // NOLINTEND(*-explicit-*)

  const void* handle;
  std::size_t bytes_per_thread = 0;
};

// For an array of which each thread uses only its own bytes, a power of two. It may then be of any size: the
// dispatch is split where it must be, and each piece sees the array from its own first thread on.
inline Binding per_thread(Binding array, std::size_t bytes) {
  array.bytes_per_thread = bytes;
  return array;
}

// With `per_thread` bindings, `first` must be a multiple of 64.
struct Threads {
  Threads(std::int64_t all) : count(all) {}  // NOLINT(*-explicit-*)
  Threads(std::int64_t begin, std::int64_t end) : first(begin), count(end - begin) {}

  std::int64_t first = 0;
  std::int64_t count;
};

// The bytes of up to two structs, of at most 16 KiB each. They are copied when the dispatch is recorded.
struct Uniforms {
  Uniforms() = default;
  template <class Own>
  Uniforms(const Own& own_struct) : own(bytes_of(own_struct)) {}  // NOLINT(*-explicit-*)
  template <class Own, class Traced>
  Uniforms(const Own& own_struct, const Traced& traced_struct)
      : own(bytes_of(own_struct)), traced(bytes_of(traced_struct)) {}

  template <class Traced>
  static Uniforms only_traced(const Traced& traced_struct) {
    Uniforms uniforms;
    uniforms.traced = bytes_of(traced_struct);
    return uniforms;
  }

  std::span<const std::byte> own;     // for the kernel's own `var<uniform>`, in WGSL's layout
  std::span<const std::byte> traced;  // for expression::UniformReader, in any layout

 private:
  template <class Struct>
  static std::span<const std::byte> bytes_of(const Struct& value) {
    static_assert(std::is_trivially_copyable_v<Struct>);
    return std::as_bytes(std::span(&value, 1));
  }
};

// It records commands, and submits them when it must wait, or when it has enough to keep the GPU busy. A buffer
// may be freed while commands that use it are outstanding.
class Queue final : public motes::Queue {
 public:
  explicit Queue(Context& context);
  ~Queue() override;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  [[nodiscard]] const DeviceInfo& info() const override;
  [[nodiscard]] const MemorySpace& space() const;

  // The largest buffer that can be bound without `per_thread`.
  [[nodiscard]] std::size_t max_binding_bytes() const;

  // Measured when the device was opened. For sizing the pieces of a long computation.
  [[nodiscard]] double flops_per_ms() const;

  void dispatch(const Kernel& kernel, Threads threads, const Uniforms& uniforms,
                std::span<const Binding> buffers) const;
  void dispatch(const Kernel& kernel, Threads threads, const Uniforms& uniforms,
                std::initializer_list<Binding> buffers) const {
    dispatch(kernel, threads, uniforms, std::span(buffers));
  }

  // For a verbatim kernel.
  void dispatch_groups(const Kernel& kernel, int x, int y, const Uniforms& uniforms,
                       std::span<const Binding> buffers) const;

  // For a kernel that will soon be needed. A browser compiles it beside the others.
  void precompile(const Kernel& kernel) const;

  // To or from the host, it waits.
  void copy(const Buffer& to, const Buffer& from, std::size_t bytes) const override;
  // Between two different buffers of the device. All three numbers are multiples of 4.
  void copy(const Buffer& to, std::size_t to_offset, const Buffer& from, std::size_t from_offset,
            std::size_t bytes) const;
  void clear(const Buffer& buffer) const { clear(buffer, 0, buffer.bytes()); }
  void clear(const Buffer& buffer, std::size_t offset, std::size_t bytes) const;

  // Adds to the last task, if tasks are being timed.
  void add_work(const Work& work);
  // For work that kernels count as they run. `counters` is read in `finish`, together with the timestamps, so
  // it must be the same buffer until then.
  using Counters = std::array<std::uint64_t, 2>;
  void add_work(const Buffer& counters, std::function<Work(const Counters&)> work);

  // Starts what has been recorded, without waiting.
  void submit() const;
  void wait() const override;
  void launch_nothing() const override;

  [[nodiscard]] std::size_t kernels_compiled() const override;

  void finish(Timeline& timeline) override;
  [[nodiscard]] std::size_t unfinished_tasks() const override { return spans_.size(); }

 private:
  void begin_task() override;
  void end_task(const Task& task) override;
  void record_timestamp(std::size_t index);
  std::vector<std::uint64_t> read_results(std::size_t timestamps, const Buffer* counters);
  void place_in_time(std::vector<Span>& spans, std::span<std::uint64_t> ticks) const;

  Context* context_;
  std::unique_ptr<Recording> recording_;
  std::vector<Handle<WGPUQuerySet>> query_sets_;
  Buffer results_;
  std::vector<Span> spans_;
  const Buffer* counters_ = nullptr;
  std::vector<std::pair<std::size_t, std::function<Work(const Counters&)>>> counted_;  // with the span's index
  double begin_ms_ = 0;
  Kernel nothing_;
  Kernel copy_;
};

}  // namespace motes::webgpu
