#include "sim/ceilings/ceilings.hpp"

#include <algorithm>

namespace motes {

const Roof* Ceilings::roof_of(Backend backend) const {
  const Roof* roof = backend == Backend::cpu ? &cpu : &scalar;
  if (backend == Backend::gpu) roof = gpu ? &gpu->roof : nullptr;
  return roof != nullptr && roof->bytes_per_s > 0 && roof->f32_flops_per_s > 0 && roof->f64_flops_per_s > 0
             ? roof
             : nullptr;
}

double best_rate(double ms, const std::function<double()>& attempt) {
  const double until_ms = now_ms() + ms;
  double best = 0;
  for (int tries = 0; tries < 3 || now_ms() < until_ms; ++tries) best = std::max(best, attempt());
  return best;
}

std::vector<std::function<void()>> plan_ceilings(const Machine& machine, [[maybe_unused]] int device,
                                                 Ceilings& ceilings) {
  ceilings = {.scalar = {}, .cpu = {}, .threads = machine.threads, .gpu = std::nullopt};
  std::vector<std::function<void()>> parts{
      [&ceilings] { ceilings.cpu = cpu::measure_roof(Backend::cpu, ceilings.threads); },
      [&ceilings] { ceilings.scalar = cpu::measure_roof(Backend::cpu_scalar, ceilings.threads); }};
#if MOTES_CUDA
  if (machine.has_gpu()) {
    parts.emplace_back([&ceilings, device] { cuda::measure_roof(device, ceilings.gpu.emplace()); });
    parts.emplace_back([&ceilings, device] { cuda::measure_bus(device, ceilings.gpu.value()); });
  }
#endif
  return parts;
}

}  // namespace motes
