#include "sim/simulation/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"

namespace motes {
namespace {

// The renderer counts particles in 32-bit pixels.
constexpr double max_particles = 4e9;

// Leaves room for one array being moved as the state grows, for fixed scratch, and for other programs.
double fitting(double available, double per_particle) {
  if (per_particle == 0) return max_particles;
  const double usable = 0.85 * available - std::min(256e6, 0.25 * available);
  return std::min(usable / per_particle, max_particles);
}

}  // namespace

Machine Machine::detect(bool with_gpus) {
  return {platform::cpu_name(), platform::usable_cores(), cpu::simd_name(),
          with_gpus ? detect_gpus() : GpuList{}};
}

void Machine::require(const ExecutionConfig& execution) const {
  if (!execution.on_gpu()) return;
  if (!has_gpu()) {
    throw InputError(
        fmt::format("the gpu backend is not available: {}. {}", gpus.limitation.cause, gpus.limitation.fix));
  }
  if (execution.device < 0 || execution.device >= std::ssize(gpus.devices)) {
    std::string valid;
    for (const GpuInfo& gpu : gpus.devices)
      valid += fmt::format("{}{} ({})", valid.empty() ? "" : ", ", gpu.index, gpu.name);
    throw InputError(fmt::format("unknown device {}; the valid ones are: {}", execution.device, valid));
  }
}

std::string Machine::describe(const ExecutionConfig& execution) const {
  if (execution.on_gpu()) return fmt::format("gpu ({})", gpu(execution.device).name);
  if (execution.backend == Backend::cpu_scalar) return "cpu-scalar (1 thread, no SIMD)";
  return fmt::format("cpu ({} thread{}, {})", execution.threads, execution.threads == 1 ? "" : "s", simd);
}

MemoryBudget MemoryBudget::measure(const MemoryUse& per_particle, const MemoryUse& held, int device) {
  MemoryUse free{.host = static_cast<double>(platform::available_memory())};
  if (per_particle.device > 0) {
    cuda::select_device(device);
    free.device = static_cast<double>(cuda::free_memory());
  }
  return {per_particle, free + held};
}

std::int64_t MemoryBudget::largest_count() const {
  const double count =
      std::min(fitting(available.host, per_particle.host), fitting(available.device, per_particle.device));
  if (count < 1) return 0;
  // Two digits: free memory moves, and the count that is offered should still fit a moment later.
  const double unit = std::pow(10.0, std::max(std::floor(std::log10(count)) - 1, 0.0));
  return static_cast<std::int64_t>(std::floor(count / unit) * unit);
}

void MemoryBudget::require(std::int64_t count) const {
  const auto wanted = static_cast<double>(count);
  const double on_host = fitting(available.host, per_particle.host);
  const double on_device = fitting(available.device, per_particle.device);
  // A little over the limit passes, for the same reason.
  if (wanted <= 1.02 * std::min(on_host, on_device)) return;
  const bool gpu_limits = per_particle.device > 0 && on_device <= on_host;
  throw TooManyParticles(
      fmt::format("{} particles need {} of {} memory, and {} is available; the largest count that fits is {}",
                  format_count(count),
                  format_bytes(wanted * (gpu_limits ? per_particle.device : per_particle.host)),
                  gpu_limits ? "GPU" : "main", format_bytes(gpu_limits ? available.device : available.host),
                  format_count(largest_count())),
      largest_count());
}

}  // namespace motes
