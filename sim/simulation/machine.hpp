#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/simulation/simulation.hpp"

namespace motes {

// The usual name of a Highway SIMD target: "AVX-512" for "AVX3". Any other text is returned unchanged.
std::string simd_display_name(std::string_view target);

// One list per GPU backend, in order of preference, and all without devices.
std::vector<DeviceList> empty_gpu_lists();

// The processors that a simulation can run on. A software adapter counts as a device only once its backend has
// been named, and never as a GPU.
struct Machine {
  std::string cpu;
  int threads = 1;
  std::string simd;  // Highway's name, as stored in JSON. Show it with `simd_display_name`
  std::vector<DeviceList> gpu_lists = empty_gpu_lists();  // that of a named backend comes first
  std::vector<Backend> deferred = {};                     // these have not been looked for yet
  std::vector<DeviceList> software_only = {};             // what was left out of `gpu_lists`
  std::string browser = {};                               // empty in a native program

  // What to look for. Starting a GPU's API takes a while, so a command asks only for what it may use.
  struct Search {
    bool gpus = true;
    std::optional<Backend> backend = {};  // the one that the user named
    std::optional<int> device = {};       // likewise: of that backend, or else of the first that has a GPU
    std::vector<Backend> disabled = {};
    bool every_backend = true;  // otherwise those after the named one, or after the first GPU, are deferred
  };
  static Machine detect(const Search& search);

  // Looks for what the user has named, unless that has been done. "gpu" is the first backend that has a GPU.
  void look_for(Backend named, std::optional<int> device = {});
  void look_for_all();

  // The list that "the GPU" means: the first that has one, if any has.
  [[nodiscard]] const DeviceList& gpus() const;
  [[nodiscard]] bool has_gpu() const;
  [[nodiscard]] const DeviceInfo& gpu() const {
    return gpus().devices.at(static_cast<std::size_t>(gpus().chosen));
  }

  [[nodiscard]] std::vector<Backend> gpu_backends() const;  // those that have a device
  [[nodiscard]] const DeviceList& devices_of(Backend backend) const;
  [[nodiscard]] bool has(Backend backend) const {
    return !backend->is_gpu || !devices_of(backend).devices.empty();
  }

  // Why a backend has no device. For "gpu" on a machine without any, it gives every backend's reason.
  [[nodiscard]] Limitation why_absent(Backend backend) const;

  // Null on the CPU, and for a device that the machine does not have.
  [[nodiscard]] const DeviceInfo* device_of(const ExecutionConfig& execution) const;
  [[nodiscard]] bool is_software(const ExecutionConfig& execution) const {
    const DeviceInfo* const device = device_of(execution);
    return device != nullptr && device->software;
  }

  // The CUDA device that OpenGL should draw on, for interop.
  [[nodiscard]] int cuda_index() const { return devices_of(Backend::gpu).chosen; }

  // For the lessons and exercises, which are written in CUDA.
  [[nodiscard]] const DeviceInfo& cuda_device(int index) const {
    return devices_of(Backend::gpu).devices.at(static_cast<std::size_t>(index));
  }

  // `execution` on another backend, with that backend's chosen device.
  [[nodiscard]] ExecutionConfig on(Backend backend, ExecutionConfig execution) const;

  // A backend that the user named, or else the best. "gpu" means any GPU that there is.
  [[nodiscard]] Backend resolve(std::optional<Backend> named) const;

  // For when a device has failed for good.
  void remove(Backend backend, const Limitation& why);

  // Throws InputError, with the reason, if `execution` asks for a GPU that is not available.
  void require(const ExecutionConfig& execution) const;

  // The backend and its hardware, such as "cpu (16 threads, AVX-512)".
  [[nodiscard]] std::string describe(const ExecutionConfig& execution) const;
};

// The memory that a configuration needs and the memory available, to check a count before allocating.
struct MemoryBudget {
  MemoryUse per_particle;
  MemoryUse available;          // including what the running simulation would free
  double max_count = HUGE_VAL;  // that the device's largest buffer allows

  // Queries the system. `held` is what the running simulation has allocated, whether touched or not.
  static MemoryBudget measure(const MemoryUse& per_particle, const MemoryUse& held,
                              const ExecutionConfig& execution);

  // Takes out what will be needed whatever the count.
  [[nodiscard]] MemoryBudget without(const MemoryUse& fixed) const {
    return {per_particle,
            {std::max(available.host - fixed.host, 0.0), std::max(available.device - fixed.device, 0.0)},
            max_count};
  }

  [[nodiscard]] std::int64_t largest_count() const;

  // Throws TooManyParticles.
  void require(std::int64_t count) const;
};

}  // namespace motes
