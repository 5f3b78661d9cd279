#include "app/runner/capabilities.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "sim/models/gravity/fmm/substitute.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/model_registry.hpp"

namespace motes {

Machine detect_machine(const Disabled& disabled, Machine::Search search) {
  if (disabled.cuda) search.disabled.push_back(Backend::gpu);
  if (disabled.webgpu) search.disabled.push_back(Backend::webgpu);
  return Machine::detect(search);
}

std::optional<Limitation> Capabilities::limit_on(Backend backend, Transfer mode, const Model& model) const {
  if (!has_transfer(backend, mode)) {
    return Limitation{fmt::format("{} has no {}", backend->api,
                                  mode == Transfer::pinned ? "pinned memory" : "interop with OpenGL"),
                      ""};
  }
  if (mode != Transfer::interop && mode != Transfer::fused) return std::nullopt;
  if (no_interop || mode == Transfer::interop) return no_interop;
  if (!model.can_fuse)
    return Limitation{"only the field model has a fused kernel", "Choose one of its scenes, such as tidal."};
  if (!features.compute_shaders)
    return Limitation{"the fused mode needs compute shaders",
                      "They need OpenGL 4.3, and must not be disabled."};
  return std::nullopt;
}

bool Capabilities::draws_on(const ExecutionConfig& execution) const {
  if (!execution.on_gpu() || machine.is_software(execution)) return opengl.software;
  const DeviceInfo* const gpu = machine.device_of(execution);
  if (execution.backend->has_interop || gpu == nullptr) return draws_on_device;
  // Only the names can tell. Each API's driver adds its own details in brackets.
  return opengl.renderer.find(gpu->name.substr(0, gpu->name.find(" ("))) != std::string::npos;
}

std::vector<Backend> Capabilities::offered_gpu_backends() const {
  std::vector<Backend> backends = machine.gpu_backends();
  if (machine.deferred.size() < machine.gpu_lists.size())
    backends.insert(backends.end(), machine.deferred.begin(), machine.deferred.end());
  std::ranges::sort(backends);
  return backends;
}

ExecutionConfig Capabilities::nearest_supported(ExecutionConfig execution, const Model& model) const {
  for (const Transfer next : {Transfer::interop, Transfer::pinned, Transfer::pageable}) {
    if (limit_on(gpu_backend_of(execution), execution.transfer, model)) execution.transfer = next;
  }
  return execution;
}

std::int64_t default_count(const Capabilities& capabilities, const ScenePointer& scene,
                           const ExecutionConfig& execution) {
  const std::string_view name = model_that_runs(scene->model().name, execution.backend);
  const Model& model = name == scene->model().name ? scene->model() : *builtin_models().find(name);
  const auto scaled = [&](double count, double units) {
    return count * std::pow(units, 1 / model.cost_exponent);
  };
  double count = scaled(model.count_per_core, execution.backend == Backend::cpu ? execution.threads : 0.2);
  if (!capabilities.machine.browser.empty()) count = scaled(count, 0.25);  // WebAssembly's vectors are narrow
  if (const DeviceInfo* const gpu = capabilities.machine.device_of(execution); gpu != nullptr && !gpu->software)
    count = scaled(model.count_per_multiprocessor, gpu->multiprocessors);
  if (!execution.needs_interop()) count = std::min(count, 1e6);
  if (!capabilities.features.compute_shaders) count = std::min(count, 5e5);
  if (capabilities.opengl.software) count = std::min(count, capabilities.features.cpu_drawing ? 1e5 : 1e4);
  return resolving_count(scene, std::llround(round_to_digits(count, 1)));
}

SimulationConfig moved_to_cpu(const Capabilities& capabilities, SimulationConfig config) {
  if (config.execution.on_gpu()) config.execution.backend = Backend::cpu;
  if (!config.scene->has_fixed_count() && !config.resumes())
    config.count = std::min(config.count, default_count(capabilities, config.scene, config.execution));
  return config;
}

}  // namespace motes
