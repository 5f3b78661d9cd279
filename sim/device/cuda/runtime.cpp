#include "sim/device/cuda/runtime.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/base/platform_files.hpp"
#include "sim/base/text.hpp"
#include "sim/device/cuda/backend.hpp"
#include "sim/device/cuda/check.hpp"
#include "sim/device/cuda/graph.hpp"
#include "sim/device/cuda/probe.hpp"

namespace motes::cuda {
namespace {

DeviceInfo describe(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "reading the GPU's properties");
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index), "reading the GPU's attributes");
    return static_cast<double>(value);
  };
  return {.index = index,
          .name = properties.name,
          .details = fmt::format(
              "{} multiprocessors, {}, compute capability {}.{}", properties.multiProcessorCount,
              format_bytes(static_cast<double>(properties.totalGlobalMem)), properties.major, properties.minor),
          .capability = properties.major * 10 + properties.minor,
          .multiprocessors = properties.multiProcessorCount,
          .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
          .shared_bytes_per_multiprocessor = properties.sharedMemPerMultiprocessor,
          .shared_bytes_per_block = properties.sharedMemPerBlockOptin,
          .clock_hz = attribute(cudaDevAttrClockRate) * 1e3,
          .fp64_slowdown = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio),
          .cache_bytes = static_cast<std::uint64_t>(properties.l2CacheSize),
          .memory_bytes = properties.totalGlobalMem,
          .bus_id = fmt::format("{:08x}:{:02x}:{:02x}.0", properties.pciDomainID, properties.pciBusID,
                                properties.pciDeviceID)};
}

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string driver_text(int cuda_version) {
  const std::string release = platform::nvidia_driver_version();
  const std::string supports = "CUDA " + version_text(cuda_version);
  return release.empty() ? supports : fmt::format("{} ({})", release, supports);
}

void* checked_allocation(cudaError_t result, void* data) {
  if (result == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    return nullptr;
  }
  check(result, "allocating memory");
  return data;
}

// Freeing fails only after a sticky error, which the next checked call reports.
class PinnedMemory final : public HostMemory {
 public:
  [[nodiscard]] void* allocate(std::size_t bytes) const override {
    void* data = nullptr;
    const cudaError_t result = cudaMallocHost(&data, bytes);
    return checked_allocation(result, data);
  }
  void release(void* handle) const noexcept override { static_cast<void>(cudaFreeHost(handle)); }
};

class DeviceMemory final : public Memory {
 public:
  [[nodiscard]] bool on_host() const override { return false; }
  [[nodiscard]] void* allocate(std::size_t bytes) const override {
    void* data = nullptr;
    const cudaError_t result = cudaMalloc(&data, bytes);
    return checked_allocation(result, data);
  }
  void release(void* handle) const noexcept override { static_cast<void>(cudaFree(handle)); }

  void read(const void* handle, std::size_t offset, std::span<std::byte> to) const override {
    cuda::copy(to.data(), static_cast<const std::byte*>(handle) + offset, to.size());
  }
  void write(void* handle, std::size_t offset, std::span<const std::byte> from) const override {
    cuda::copy(static_cast<std::byte*>(handle) + offset, from.data(), from.size());
  }
  void copy(void* to, const void* from, std::size_t bytes) const override { cuda::copy(to, from, bytes); }
  void clear(void* handle, std::size_t bytes) const override {
    check(cudaMemset(handle, 0, bytes), "clearing memory");
    check(cudaStreamSynchronize(nullptr), "clearing memory");
  }
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : index_(index) {}

  [[nodiscard]] MemorySpace memory() const override { return device_space(); }
  [[nodiscard]] MemorySpace pinned_memory() const override { return pinned_space(); }

  [[nodiscard]] std::optional<double> free_memory() const override {
    make_current();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free GPU memory");
    return static_cast<double>(free);
  }

  [[nodiscard]] std::unique_ptr<motes::Queue> make_queue() const override {
    return std::make_unique<Queue>(index_);
  }

  void make_current() const override { check(cudaSetDevice(index_), "choosing the GPU"); }

  void wait_for_all() const override {
    make_current();
    check(cudaDeviceSynchronize(), "waiting for the GPU");
  }

  // Only a sticky error fails this query.
  [[nodiscard]] bool is_lost() const noexcept override {
    const cudaError_t result =
        cudaSetDevice(index_) == cudaSuccess ? cudaStreamQuery(nullptr) : cudaErrorUnknown;
    static_cast<void>(cudaGetLastError());
    return result != cudaSuccess && result != cudaErrorNotReady;
  }

  [[nodiscard]] double time_arithmetic(motes::Queue& queue, bool f64) const override {
    return time_multiply_add(dynamic_cast<Queue&>(queue), f64);
  }

 private:
  int index_;
};

}  // namespace

DeviceList detect(std::optional<int> wanted) {
  DeviceList list;
  const double begin_ms = now_ms();
  int version = 0;
  if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0) {
    list.limitation = {"no NVIDIA driver is installed", "CUDA needs an NVIDIA card and its driver."};
    return list;
  }
  list.driver = driver_text(version);
  int count = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess) {
    list.limitation = {explain(result), result == cudaErrorInsufficientDriver
                                            ? "Update the NVIDIA driver to one that supports CUDA " +
                                                  version_text(CUDART_VERSION) + "."
                                            : "Check that nvidia-smi lists the card, and that "
                                              "CUDA_VISIBLE_DEVICES does not hide it."};
    return list;
  }
  try {
    for (int index = 0; index < count; ++index) list.devices.push_back(describe(index));
  } catch (const std::runtime_error& error) {
    list.devices.clear();
    list.limitation = {error.what(), "Check that nvidia-smi lists the card."};
  }
  list.choose(wanted, [](int device) {
    cudaError_t result = cudaSetDevice(device);
    if (result == cudaSuccess) result = load_a_kernel();
    return result == cudaSuccess ? "" : explain(result);
  });
  list.start_ms = now_ms() - begin_ms;
  return list;
}

std::shared_ptr<Device> open(int index) {
  return std::make_shared<CudaDevice>(index);
}

const MemorySpace& device_space() {
  static const MemorySpace space = std::make_shared<DeviceMemory>();
  return space;
}

const MemorySpace& pinned_space() {
  static const MemorySpace space = std::make_shared<PinnedMemory>();
  return space;
}

void copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying particles");
  check(cudaStreamSynchronize(nullptr), "copying particles");
}

struct Queue::Handles {
  Handles() { check(cudaStreamCreate(&stream), "creating a stream"); }
  ~Handles() {
    for (cudaEvent_t event : events) static_cast<void>(cudaEventDestroy(event));
    static_cast<void>(cudaStreamDestroy(stream));
  }
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;

  void record() {
    if (recorded == events.size()) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreate(&event), "creating an event");
      events.push_back(event);
    }
    check(cudaEventRecord(events[recorded++], stream), "recording an event");
  }

  cudaStream_t stream = nullptr;
  std::optional<Graph> graph;
  bool capturing = false;
  std::vector<cudaEvent_t> events;
  std::size_t recorded = 0;
  double ended_ms = 0;  // when the last task was queued; 0 once anything else has been
  std::vector<std::pair<Task, std::size_t>>
      tasks;  // with the index of the end event; the start event precedes it
  std::vector<std::pair<std::size_t, std::function<Work()>>> counted;  // with the index of the task
};

Queue::Queue(int device) : info_(describe(device)) {
  check(cudaSetDevice(device), "choosing the GPU");
  handles_ = std::make_unique<Handles>();
}

Queue::~Queue() = default;

CUstream_st* Queue::stream() const {
  handles_->ended_ms = 0;
  return handles_->capturing ? handles_->graph->stream() : handles_->stream;
}

void Queue::as_graph(const std::function<void()>& enqueue) {
  Graph& graph = handles_->graph ? *handles_->graph : handles_->graph.emplace();
  handles_->capturing = true;
  try {
    graph.capture(enqueue);
  } catch (...) {
    handles_->capturing = false;
    throw;
  }
  handles_->capturing = false;
  graph.launch(stream());
}

void Queue::begin_task() {
  if (!timed()) return;
  if (std::exchange(switching_, false)) launch_nothing();
  // An event costs as much as a small kernel, so back-to-back tasks share one as end and start.
  if (now_ms() - handles_->ended_ms > 0.02) handles_->record();
}

void Queue::end_task(const Task& task) {
  if (timed()) {
    handles_->record();
    handles_->tasks.emplace_back(task, handles_->recorded - 1);
    handles_->ended_ms = now_ms();
  }
  check(cudaGetLastError(), task.name);
}

void Queue::copy(void* to, const void* from, std::size_t bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying particles");
}

void Queue::copy(const Buffer& to, const Buffer& from, std::size_t bytes) const {
  copy(to.data(), from.data(), bytes);
}

void Queue::launch_nothing() const {
  cuda::launch_nothing(stream());
}

std::size_t Queue::unfinished_tasks() const {
  return handles_->tasks.size();
}

void Queue::add_work(std::function<Work()> counted) {
  if (timed()) handles_->counted.emplace_back(handles_->tasks.size() - 1, std::move(counted));
}

void Queue::clear(void* data, std::size_t bytes) const {
  check(cudaMemsetAsync(data, 0, bytes, stream()), "clearing memory");
}

const Buffer& Queue::word() {
  word_.fit(device_space(), sizeof(std::uint64_t));
  return word_;
}

void Queue::wait() const {
  check(cudaStreamSynchronize(stream()), "running on the GPU");
}

void Queue::finish(Timeline& timeline) {
  auto tasks = std::exchange(handles_->tasks, {});
  const auto counted = std::exchange(handles_->counted, {});
  const std::size_t recorded = std::exchange(handles_->recorded, 0);
  wait();
  // The last event has only just completed, which aligns the GPU's clock with the host's.
  std::vector<double> when(recorded, now_ms());
  for (const auto& [task, work] : counted) tasks[task].first.work += work();
  for (std::size_t event = 0; event + 1 < recorded; ++event) {
    float before_last = 0;
    check(cudaEventElapsedTime(&before_last, handles_->events[event], handles_->events[recorded - 1]),
          "reading an event");
    when[event] -= static_cast<double>(before_last);
  }
  for (const auto& [task, last] : tasks) timeline.add({task, Track::device, when[last - 1], when[last]});
}

}  // namespace motes::cuda
