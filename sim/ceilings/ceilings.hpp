#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/simulation/machine.hpp"

// The most that this machine can do, measured by small kernels, with no root and no hardware counters.
namespace motes {

struct Roof {
  double bytes_per_s = 0;  // read plus written, on far more data than the cache holds
  double f32_flops_per_s = 0;
  double f64_flops_per_s = 0;
  double cache_bytes = 0;  // as the system reports it; 0 if unknown

  [[nodiscard]] double flops_per_s(Precision precision) const {
    return precision == Precision::f64 ? f64_flops_per_s : f32_flops_per_s;
  }
};

// In bytes a second.
struct BusSpeeds {
  double pinned_upload = 0;
  double pinned_download = 0;
  double pageable_upload = 0;
  double pageable_download = 0;
};

struct GpuCeilings {
  Roof roof;
  BusSpeeds bus;
  double empty_kernel_ms = 0;     // between two events
  double launch_and_wait_ms = 0;  // the same kernel by the steady clock
};

struct Ceilings {
  Roof scalar;
  Roof cpu;
  int threads = 1;  // behind `cpu`
  std::optional<GpuCeilings> gpu;

  // Null where it was not measured.
  [[nodiscard]] const Roof* roof_of(Backend backend) const;
};

// The measurement in parts of well under a second, so that a window can draw between them. Each fills in
// its share of `ceilings`, which must outlive them.
std::vector<std::function<void()>> plan_ceilings(const Machine& machine, int device, Ceilings& ceilings);

// The best of the rates that `attempt` returns in `ms`, and in three tries at least: a ceiling is what nothing
// disturbed.
double best_rate(double ms, const std::function<double()>& attempt);

namespace cpu {
Roof measure_roof(Backend backend, int threads);
}

namespace cuda {
void measure_roof(int device, GpuCeilings& ceilings);
void measure_bus(int device, GpuCeilings& ceilings);
}  // namespace cuda

}  // namespace motes
