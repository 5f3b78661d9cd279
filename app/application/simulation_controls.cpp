#include "app/application/simulation_controls.hpp"

#include "sim/base/text.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes {

SimulationControls::SimulationControls(SimulationRunner& runner, FrameRateHolder& holder, NoticeQueue& notices)
    : runner_(&runner), holder_(&holder), notices_(&notices) {
  if (const ExecutionConfig& execution = runner.requested().execution; !execution.on_gpu())
    cpu_backend_ = execution.backend;
}

void SimulationControls::set_backend(Backend backend) {
  SimulationConfig config = runner_->requested();
  config.execution.backend = backend;
  if (backend != Backend::gpu) cpu_backend_ = backend;
  runner_->request(config);
}

void SimulationControls::toggle_processor() {
  const Machine& machine = runner_->capabilities().machine;
  if (machine.has_gpu()) {
    set_backend(runner_->requested().execution.on_gpu() ? cpu_backend_ : Backend::gpu);
  } else {
    notices_->post("There is no GPU to switch to: " + machine.gpus.limitation.cause + ". " +
                   machine.gpus.limitation.fix);
  }
}

void SimulationControls::set_count(std::int64_t count) {
  SimulationConfig config = runner_->requested();
  config.count = count;
  holder_->set_on(false);
  runner_->request(config);
}

void SimulationControls::set_count(std::string_view text) {
  try {
    set_count(parse_count(text));
  } catch (const InputError& error) {
    notices_->post({.text = std::string(error.what()) + ".", .topic = "configuration"});
  }
}

void SimulationControls::start_scene(const ScenePointer& scene) {
  const SimulationConfig& current = runner_->requested();
  // A count that suits one model can be a thousand times too many for another.
  const bool keeps_count =
      scene->physics.model == current.scene->physics.model && !current.scene->has_fixed_count();
  const std::int64_t count =
      keeps_count ? current.count : default_count(runner_->capabilities(), scene->model(), current.execution);
  SimulationConfig next = make_config(scene, count, current.execution);
  if (scene->origin.built_in) {
    next.precision = current.precision;
    next.seed = current.seed;
  }
  runner_->request(next);
  runner_->reset();
}

}  // namespace motes
