#include "app/cli/resolve.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "app/cli/classroom_commands.hpp"
#include "app/cli/console.hpp"
#include "app/viewport/probe.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/outputs/series_index.hpp"

namespace motes::cli {
namespace {

ScenePointer announced(const OpenedFile& opened, std::optional<Precision> precision) {
  for (const std::string& note : opened.notes_without_warnings()) remark(note);
  for (const Warning& warning : opened.warnings) remark(warning);
  const Scene& scene = *opened.scene;
  if (opened.is_of_particles()) {
    remark(fmt::format(
        "{} bodies under {}, in {}, with G={} dt={} softening={} integrator={}; --set and --units change them",
        format_count(std::ssize(scene.physics.bodies)), scene.model().name,
        name_of(precision.value_or(scene.physics.precision)), scene.physics.parameters["G"],
        scene.physics.parameters["dt"], scene.physics.parameters["softening"],
        scene.physics.parameters.text_of("integrator")));
  }
  return opened.scene;
}

ScenePointer resolve_scene(const SceneOptions& options, OpenedFile* opened) {
  if (options.file && options.scene) throw InputError("give a file or --scene, not both");
  if (options.file) {
    const OpenedFile input = open_given_file(options);
    if (opened != nullptr) *opened = input;
    return announced(input, options.precision);
  }
  if (options.scene == "") throw InputError("--scene needs a name; `motes scenes` lists them");
  return choose_builtin_scene(options.scene.value_or(""), options.model);
}

}  // namespace

Machine detect_machine_for(const MachineOptions& options, Machine::Search search) {
  search.device = options.device;
  Machine machine = detect_machine(options.disabled, search);
  const DeviceList& list =
      machine.gpu_lists.front().devices.empty() ? machine.gpus() : machine.gpu_lists.front();
  if (list.devices.empty()) return machine;
  machine.require({.backend = list.backend, .device = options.device.value_or(list.chosen)});
  for (const DeviceInfo& gpu : list.devices) {
    if (!gpu.problem.empty())
      remark(fmt::format("device {} ({}) cannot be used, so device {} is: {}", gpu.index, gpu.name, list.chosen,
                         gpu.problem));
  }
  return machine;
}

OpenOptions open_options_of(const FileOptions& options) {
  return {.columns = options.columns,
          .model = options.model,
          .settings = options.settings,
          .skip_invalid = options.skip_invalid};
}

OpenedFile open_given_file(const FileOptions& options) {
  ProgressLine line;
  OpenOptions watched = open_options_of(options);
  watched.progress = [&](double fraction) { line.show(fmt::format("reading: {:.0f}%", 100 * fraction)); };
  return open_file_or_series(options.file.value(), watched);
}

SimulationConfig resolve_config(const SimulationOptions& options, const Machine& machine, OpenedFile* opened) {
  if (names_kernel(options))
    return require_classroom(options, "a kernel file").resolve_checked_kernel(options, machine, opened);
  const ExecutionConfig execution = resolve_execution(options, machine);
  return resolve_overrides(make_config(resolve_scene(options, opened), 0, execution), options);
}

ExecutionConfig resolve_execution(const SimulationOptions& options, const Machine& machine) {
  const ExecutionConfig execution =
      machine.on(machine.resolve(options.backend), {.transfer = options.transfer,
                                                    .threads = options.threads.value_or(machine.threads),
                                                    .device = machine.cuda_index(),
                                                    .stage_timers = !options.disabled.stage_timers,
                                                    .graphs = !options.disabled.graphs});
  machine.require(execution);
  return execution;
}

SimulationConfig resolve_overrides(SimulationConfig config, const SimulationOptions& options) {
  if (options.transfer == Transfer::fused && !config.model().can_fuse) {
    throw InputError(fmt::format("--transfer fused works only with the field model, and {} uses {}",
                                 quote(config.scene->name()), config.model().name));
  }
  config.precision = options.precision.value_or(config.precision);
  config.seed = options.seed.value_or(config.seed);
  override_config(config, options.count.value_or(0), options.settings);
  if (const std::optional<std::string> why = why_unsupported(config)) {
    remark(*why + ", so the CPU takes over");
    config.execution.backend = Backend::cpu;
  }
  return config;
}

void TraceOutput::save() {
  if (trace_ && !trace_->save())
    remark(fmt::format("the trace holds only the first {} spans", format_count(Trace::max_spans)));
}

void explain_view(const ViewOptions& view, const SimulationConfig& config) {
  if (const Colouring colouring = supported_colouring(view.colouring, config); colouring != view.colouring)
    remark(fmt::format("these particles have no {}, so they are coloured by {}", name_of(view.colouring),
                       name_of(colouring)));
  if (view.cells && !config.model().has_cells)
    remark(fmt::format("{} has no cells to show", config.model().name));
}

Capabilities probe_without_window(const MachineOptions& options, const Machine& machine,
                                  std::optional<HeadlessContext>& context) {
  const int device = machine.cuda_index();
  try {
    return probe_capabilities(machine, context.emplace(device).info(), device, options.disabled);
  } catch (const gl::Error& error) {
    remark(fmt::format("there is no OpenGL, so the vertices go only as far as host memory: {}", error.what()));
    return Capabilities::without_opengl(machine);
  }
}

void fit_to_display(SimulationConfig& config, const Capabilities& capabilities) {
  const ExecutionConfig& execution = config.execution;
  // The default mode is interop, so a backend that never has it needs no remark.
  const auto limit =
      execution.on_gpu() && (execution.backend->has_interop || execution.transfer != Transfer::interop)
          ? capabilities.limit_on(execution.backend, execution.transfer, config.model())
          : std::nullopt;
  if (limit) {
    const Transfer used = capabilities.nearest_supported(execution, config.model()).transfer;
    const std::string instead =
        used == Transfer::interop
            ? "interop is used instead"
            : fmt::format("no {}, so the vertices are copied through {} memory",
                          execution.needs_interop() ? "interop" : "pinned memory", name_of(used));
    remark(fmt::format("{}: {}. {}", instead, limit->cause, limit->fix));
  }
  config.execution = capabilities.nearest_supported(config.execution, config.model());
  if (config.count == 0) config.count = default_count(capabilities, config.scene, config.execution);
}

}  // namespace motes::cli
