#include "motes/sim.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/scenes/model_registry.hpp"
#include "sim/scenes/open.hpp"
#include "sim/scenes/save.hpp"
#include "sim/simulation/machine.hpp"

namespace motes {
namespace {

// The internal exception types are not in the installed header, so they are converted to standard ones.
template <class Work>
auto with_standard_errors(const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw std::invalid_argument(error.what());
  }
}

SimulationConfig config_for(const SimOptions& options, const Machine& machine, bool automatic) {
  if (options.count < 0 || options.threads < 0 || options.threads > 1024)
    throw InputError("the count cannot be negative, and the number of threads must be from 1 to 1024");
  if (!options.file.empty() && !options.scene.empty()) throw InputError("give a file or a scene, not both");
  ExecutionConfig execution{.backend = machine.has_gpu() ? Backend::gpu : Backend::cpu,
                            .threads = options.threads > 0 ? options.threads : machine.threads,
                            .device = options.device,
                            .stage_timers = false};
  if (!automatic)
    execution.backend = static_cast<Backend>(find_name("backend", options.backend, backend_names));
  machine.require(execution);
  const ModelPointer model = options.model.empty() ? nullptr : builtin_models().find(options.model);
  const ScenePointer scene = options.file.empty()
                                 ? choose_builtin_scene(options.scene, model)
                                 : open_file(options.file, {options.columns, model, options.settings}).scene;
  SimulationConfig config =
      make_config(scene, static_cast<std::int64_t>(scene->model().count_per_core), execution);
  if (!options.precision.empty())
    config.precision = static_cast<Precision>(find_name("precision", options.precision, precision_names));
  override_config(config, options.count, options.settings);
  Simulation::require_memory(config);
  return config;
}

}  // namespace

struct Sim::Hidden {
  std::string backend;
  Simulation simulation;

  // CUDA's current device is per thread, and the caller may have changed threads.
  Simulation& on_this_thread() {
    if (const ExecutionConfig& execution = simulation.config().execution; execution.on_gpu())
      cuda::select_device(execution.device);
    return simulation;
  }
};

Sim::Sim(const SimOptions& options) : hidden_(std::make_unique<Hidden>()) {
  const bool automatic = options.backend.empty() || options.backend == "auto";
  const Machine machine = Machine::detect(automatic || options.backend == "gpu");
  with_standard_errors([&] { hidden_->simulation.apply(config_for(options, machine, automatic)); });
  hidden_->backend = machine.describe(hidden_->simulation.config().execution);
}

Sim::~Sim() = default;
Sim::Sim(Sim&& other) noexcept = default;
Sim& Sim::operator=(Sim&& other) noexcept = default;

double Sim::step(std::int64_t steps) {
  Simulation& simulation = hidden_->on_this_thread();
  const double begin_ms = now_ms();
  for (std::int64_t k = 0; k < steps; ++k) {
    simulation.step();
    simulation.timeline().take();
  }
  return now_ms() - begin_ms;
}

double Sim::time() const {
  return hidden_->simulation.time();
}

std::int64_t Sim::count() const {
  return hidden_->simulation.config().count;
}

std::string Sim::backend() const {
  return hidden_->backend;
}

std::vector<SimParticle> Sim::particles() const {
  std::vector<SimParticle> all;
  all.reserve(static_cast<std::size_t>(count()));
  hidden_->on_this_thread().for_bodies([&](std::int64_t /*first*/, std::span<const Body> bodies) {
    for (const auto& [at, velocity, mass] : bodies)
      all.push_back({{at.x, at.y, at.z}, {velocity.x, velocity.y, velocity.z}, mass});
  });
  return all;
}

void Sim::save(const std::filesystem::path& path) const {
  with_standard_errors([&] { motes::save(path, hidden_->on_this_thread()); });
}

}  // namespace motes
