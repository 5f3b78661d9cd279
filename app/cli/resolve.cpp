#include "app/cli/resolve.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "app/cli/console.hpp"
#include "app/viewport/probe.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes::cli {
namespace {

ScenePointer announced(const OpenedFile& opened) {
  for (const std::string& note : opened.notes) remark(note);
  const Scene& scene = *opened.scene;
  if (opened.is_of_particles()) {
    remark(fmt::format("{} bodies under {}, with G={} dt={} softening={}; --set and --units change them",
                       format_count(std::ssize(scene.physics.bodies)), scene.model().name,
                       scene.physics.parameters["G"], scene.physics.parameters["dt"],
                       scene.physics.parameters["softening"]));
  }
  return opened.scene;
}

ScenePointer resolve_scene(const SceneOptions& options, OpenedFile* opened) {
  if (options.file && options.scene) throw InputError("give a file or --scene, not both");
  if (options.file)
    return announced(opened != nullptr ? *opened = open_given_file(options) : open_given_file(options));
  if (options.scene == "") throw InputError("--scene needs a name; `motes scenes` lists them");
  return choose_builtin_scene(options.scene.value_or(""), options.model);
}

}  // namespace

Machine detect_machine_for(const MachineOptions& options, bool wants_gpu) {
  Machine machine = detect_machine(options.disabled, wants_gpu);
  if (machine.has_gpu()) machine.require({.backend = Backend::gpu, .device = options.device.value_or(0)});
  return machine;
}

OpenOptions open_options_of(const FileOptions& options) {
  return {.columns = options.columns, .model = options.model, .settings = options.settings};
}

OpenedFile open_given_file(const FileOptions& options) {
  ProgressLine line;
  OpenOptions watched = open_options_of(options);
  watched.progress = [&](double fraction) { line.show(fmt::format("reading: {:.0f}%", 100 * fraction)); };
  return open_file(options.file.value(), watched);
}

SimulationConfig resolve_config(const SimulationOptions& options, const Machine& machine, OpenedFile* opened) {
  const ExecutionConfig execution{
      .backend = options.backend.value_or(machine.has_gpu() ? Backend::gpu : Backend::cpu),
      .transfer = options.transfer,
      .threads = options.threads.value_or(machine.threads),
      .device = options.device.value_or(0),
      .stage_timers = !options.disabled.stage_timers};
  machine.require(execution);

  SimulationConfig config = make_config(resolve_scene(options, opened), 0, execution);
  config.precision = options.precision.value_or(config.precision);
  config.seed = options.seed.value_or(config.seed);
  override_config(config, options.count.value_or(0), options.settings);
  return config;
}

void require_distinct(std::initializer_list<std::optional<std::string>> files) {
  std::vector<std::filesystem::path> seen;
  for (const auto& file : files) {
    if (!file) continue;
    std::error_code unreachable;
    const auto path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(*file, unreachable), unreachable);
    if (!unreachable && std::ranges::find(seen, path) != seen.end())
      throw InputError(quote(*file) + " is named for two different things");
    seen.push_back(path);
  }
}

TraceOutput::TraceOutput(const SceneOptions& options, const std::optional<std::string>& output) {
  if (!options.trace) return;
  for (const auto& other : {options.file, output}) require_distinct({options.trace, other});
  trace_.emplace(*options.trace);
}

void TraceOutput::save() {
  if (trace_ && !trace_->save())
    remark(fmt::format("the trace holds only the first {} spans", format_count(Trace::most_spans)));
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
  const int device = options.device.value_or(0);
  try {
    return probe_capabilities(machine, context.emplace(device).info(), device, options.disabled);
  } catch (const gl::Error& error) {
    remark(fmt::format("there is no OpenGL, so the vertices go only as far as host memory: {}", error.what()));
    return Capabilities::without_opengl(machine);
  }
}

void fit_to_display(SimulationConfig& config, const Capabilities& capabilities) {
  if (config.execution.uses(Transfer::interop) && capabilities.no_interop) {
    remark(fmt::format("no interop, so the vertices are copied through pinned memory: {}. {}",
                       capabilities.no_interop->cause, capabilities.no_interop->fix));
  }
  config.execution = capabilities.nearest_supported(config.execution);
  if (config.count == 0) config.count = default_count(capabilities, config.model(), config.execution);
}

}  // namespace motes::cli
