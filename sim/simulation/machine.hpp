#pragma once

#include <cstdint>
#include <string>

#include "sim/simulation/simulation.hpp"

namespace motes {

// The processors that a simulation can run on.
struct Machine {
  std::string cpu;
  int threads = 1;
  std::string simd;
  GpuList gpus;

  static Machine detect(bool with_gpus = true);

  [[nodiscard]] bool has_gpu() const { return !gpus.devices.empty(); }
  [[nodiscard]] const GpuInfo& gpu(int device) const {
    return gpus.devices.at(static_cast<std::size_t>(device));
  }

  // Throws InputError, with the reason, if the path asks for a GPU that is not there.
  void require(const ExecutionConfig& execution) const;

  // "cpu (16 threads, AVX3)": the name of a baseline.
  [[nodiscard]] std::string describe(const ExecutionConfig& execution) const;
};

// What a set-up needs and what there is, for deciding on a count before anything is allocated.
struct MemoryBudget {
  MemoryUse per_particle;
  MemoryUse available;  // including what the running simulation would give back

  // Asks the system. `held` is in use now, and `device` is consulted only if the set-up needs its memory.
  static MemoryBudget measure(const MemoryUse& per_particle, const MemoryUse& held, int device);

  [[nodiscard]] std::int64_t largest_count() const;

  // Throws TooManyParticles.
  void require(std::int64_t count) const;
};

}  // namespace motes
