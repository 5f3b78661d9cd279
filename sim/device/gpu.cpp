#include "sim/device/gpu.hpp"

#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <utility>

#include "sim/base/platform_files.hpp"
#include "sim/device/check.hpp"
#include "sim/device/probe.hpp"

namespace motes {
namespace {

using cuda::check;

GpuInfo describe(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "reading the GPU's properties");
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index), "reading the GPU's attributes");
    return static_cast<double>(value);
  };
  return {.index = index,
          .name = properties.name,
          .capability = properties.major * 10 + properties.minor,
          .multiprocessors = properties.multiProcessorCount,
          .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
          .max_cooperative_blocks =
              attribute(cudaDevAttrCooperativeLaunch) != 0 ? properties.multiProcessorCount : 0,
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

}  // namespace

ProfilerRange::ProfilerRange(const char* name) {
  nvtxRangePushA(name);
}
ProfilerRange::~ProfilerRange() {
  nvtxRangePop();
}

GpuList detect_gpus(std::optional<int> wanted) {
  GpuList list;
  const double begin_ms = now_ms();
  int version = 0;
  if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0) {
    list.limitation = {
        "no NVIDIA driver is installed",
        "The GPU backend needs an NVIDIA card and its driver. Everything else works without them."};
    return list;
  }
  list.driver = driver_text(version);
  int count = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess) {
    list.limitation = {cuda::explain(result), result == cudaErrorInsufficientDriver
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
    if (result == cudaSuccess) result = cuda::load_a_kernel();
    return result == cudaSuccess ? "" : cuda::explain(result);
  });
  list.start_ms = now_ms() - begin_ms;
  return list;
}

namespace cuda {

void select_device(int index) {
  check(cudaSetDevice(index), "choosing the GPU");
}

void* allocate(MemorySpace space, std::size_t bytes) {
  void* data = nullptr;
  const cudaError_t result =
      space == MemorySpace::device ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes);
  if (result == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    return nullptr;
  }
  check(result, "allocating memory");
  return data;
}

void release(MemorySpace space, void* data) noexcept {
  // This fails only after a sticky error, which the next checked call reports.
  static_cast<void>(space == MemorySpace::device ? cudaFree(data) : cudaFreeHost(data));
}

void copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying particles");
  check(cudaStreamSynchronize(nullptr), "copying particles");
}

void clear(void* data, std::size_t bytes) {
  check(cudaMemset(data, 0, bytes), "clearing memory");
  check(cudaStreamSynchronize(nullptr), "clearing memory");
}

std::uint64_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for free GPU memory");
  return free;
}

void wait_for_device() {
  check(cudaDeviceSynchronize(), "waiting for the GPU");
}

bool is_lost(int device) noexcept {
  const cudaError_t result = cudaSetDevice(device) == cudaSuccess ? cudaStreamQuery(nullptr) : cudaErrorUnknown;
  static_cast<void>(cudaGetLastError());
  return result != cudaSuccess && result != cudaErrorNotReady;
}

}  // namespace cuda

struct GpuQueue::Handles {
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
  std::vector<cudaEvent_t> events;
  std::size_t recorded = 0;
  double ended_ms = 0;  // when the last task was queued; 0 once anything else has been
  std::vector<std::pair<Task, std::size_t>>
      tasks;  // with the index of the end event; the start event precedes it
  std::vector<std::pair<std::size_t, std::function<Work()>>> counted;  // with the index of the task
};

GpuQueue::GpuQueue(int device) : info_(describe(device)) {
  cuda::select_device(device);
  handles_ = std::make_unique<Handles>();
}

GpuQueue::~GpuQueue() = default;

CUstream_st* GpuQueue::stream() const {
  handles_->ended_ms = 0;
  return handles_->stream;
}

void GpuQueue::begin() {
  if (std::exchange(switching_, false)) cuda::launch_nothing(stream());
  // An event costs as much as a small kernel, so back-to-back tasks share one as end and start.
  if (now_ms() - handles_->ended_ms > 0.02) handles_->record();
}

void GpuQueue::end(const Task& task) {
  if (timed_) {
    handles_->record();
    handles_->tasks.emplace_back(task, handles_->recorded - 1);
    handles_->ended_ms = now_ms();
  }
  check(cudaGetLastError(), task.name);
}

void GpuQueue::copy(void* to, const void* from, std::size_t bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying particles");
}

void GpuQueue::add_work(std::function<Work()> counted) {
  if (timed_) handles_->counted.emplace_back(handles_->tasks.size() - 1, std::move(counted));
}

void GpuQueue::clear(void* data, std::size_t bytes) const {
  check(cudaMemsetAsync(data, 0, bytes, stream()), "clearing memory");
}

const Buffer& GpuQueue::word() {
  word_.fit(MemorySpace::device, sizeof(std::uint64_t));
  return word_;
}

void GpuQueue::wait() const {
  check(cudaStreamSynchronize(stream()), "running on the GPU");
}

void GpuQueue::finish(Timeline& timeline) {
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
  for (const auto& [task, last] : tasks) timeline.add({task, Track::cuda, when[last - 1], when[last]});
}

}  // namespace motes
