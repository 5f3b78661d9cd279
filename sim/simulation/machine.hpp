#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/simulation/simulation.hpp"

namespace motes {

// The usual name of a Highway SIMD target: "AVX-512" for "AVX3". Any other text is returned unchanged.
std::string simd_display_name(std::string_view target);

// The processors that a simulation can run on.
struct Machine {
  std::string cpu;
  int threads = 1;
  std::string simd;  // Highway's name, as stored in JSON. Show it with `simd_display_name`
  GpuList gpus;

  static Machine detect(bool with_gpus = true, std::optional<int> wanted_device = std::nullopt);

  [[nodiscard]] bool has_gpu() const { return !gpus.devices.empty(); }
  [[nodiscard]] const GpuInfo& gpu(int device) const {
    return gpus.devices.at(static_cast<std::size_t>(device));
  }

  // Throws InputError, with the reason, if `execution` asks for a GPU that is not available.
  void require(const ExecutionConfig& execution) const;

  // The backend and its hardware, such as "cpu (16 threads, AVX-512)".
  [[nodiscard]] std::string describe(const ExecutionConfig& execution) const;
};

// The memory that a configuration needs and the memory available, to check a count before allocating.
struct MemoryBudget {
  MemoryUse per_particle;
  MemoryUse available;  // including what the running simulation would free

  // Queries the system. `held` is what the running simulation has allocated, whether touched or not. The GPU
  // `device` is queried only if the configuration needs device memory.
  static MemoryBudget measure(const MemoryUse& per_particle, const MemoryUse& held, int device);

  // Takes out what will be needed whatever the count.
  [[nodiscard]] MemoryBudget without(const MemoryUse& fixed) const {
    return {per_particle,
            {std::max(available.host - fixed.host, 0.0), std::max(available.device - fixed.device, 0.0)}};
  }

  [[nodiscard]] std::int64_t largest_count() const;

  // Throws TooManyParticles.
  void require(std::int64_t count) const;
};

}  // namespace motes
