#include "sim/simulation/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"

namespace motes {
namespace {

// The renderer accumulates particle counts in 32-bit pixels.
constexpr double max_particles = 4e9;

// Leaves room for one array being reallocated as the state grows, for fixed-size scratch, and for other
// programs.
double count_that_fits(double available, double per_particle) {
  if (per_particle == 0) return max_particles;
  const double usable = 0.85 * available - std::min(256e6, 0.25 * available);
  return std::min(usable / per_particle, max_particles);
}

}  // namespace

std::string simd_display_name(std::string_view target) {
  // By prefix, since Highway names its variants AVX3_ZEN4, NEON_BF16 and so on.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> names{{{"AVX3", "AVX-512"},
                                                                                 {"AVX10_2", "AVX10.2"},
                                                                                 {"SSE4", "SSE4.2"},
                                                                                 {"NEON", "NEON"},
                                                                                 {"SVE2", "SVE2"},
                                                                                 {"SVE", "SVE"},
                                                                                 {"PPC", "VSX"},
                                                                                 {"Z1", "z/Vector"},
                                                                                 {"WASM", "WebAssembly SIMD"},
                                                                                 {"EMU128", "emulated SIMD"},
                                                                                 {"SCALAR", "no SIMD"}}};
  for (const auto& [prefix, name] : names) {
    if (target.starts_with(prefix)) return std::string(name);
  }
  return std::string(target);
}

Machine Machine::detect(bool with_gpus, std::optional<int> wanted_device) {
  return {platform::cpu_name(), platform::usable_cores(), cpu::simd_name(),
          with_gpus ? detect_gpus(wanted_device) : GpuList{}};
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
  return fmt::format("cpu ({} thread{}, {})", execution.threads, execution.threads == 1 ? "" : "s",
                     simd_display_name(simd));
}

MemoryBudget MemoryBudget::measure(const MemoryUse& per_particle, const MemoryUse& held, int device) {
  MemoryUse available{.host = platform::host_memory().available(held.host), .device = held.device};
  if (per_particle.device > 0) {
    cuda::select_device(device);
    available.device += static_cast<double>(cuda::free_memory());
  }
  return {per_particle, available};
}

std::int64_t MemoryBudget::largest_count() const {
  const double count = std::min(count_that_fits(available.host, per_particle.host),
                                count_that_fits(available.device, per_particle.device));
  if (count < 1) return 0;
  // Rounded down to two digits: free memory fluctuates, and the count that is offered should still fit a moment
  // later.
  const double unit = std::pow(10.0, std::max(std::floor(std::log10(count)) - 1, 0.0));
  return static_cast<std::int64_t>(std::floor(count / unit) * unit);
}

void MemoryBudget::require(std::int64_t count) const {
  const auto wanted = static_cast<double>(count);
  const double on_host = count_that_fits(available.host, per_particle.host);
  const double on_device = count_that_fits(available.device, per_particle.device);
  // A little over the limit passes, for the same reason.
  if (wanted <= 1.02 * std::min(on_host, on_device)) return;
  const bool gpu_limits = per_particle.device > 0 && on_device <= on_host;
  throw TooManyParticles(
      fmt::format("{} particles need {} of {} memory, and {} is available; the largest count that fits is {}",
                  format_count(count),
                  format_bytes(wanted * (gpu_limits ? per_particle.device : per_particle.host)),
                  gpu_limits ? "GPU" : "host", format_bytes(gpu_limits ? available.device : available.host),
                  format_count(largest_count())),
      largest_count());
}

}  // namespace motes
