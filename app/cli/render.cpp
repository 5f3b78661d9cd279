#include <cmath>

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/interrupt.hpp"
#include "app/cli/option_values.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/results.hpp"
#include "app/ui/overlay.hpp"
#include "app/viewport/probe.hpp"
#include "render/offscreen.hpp"

namespace motes::cli {
namespace {

struct RenderOptions : SimulationOptions {
  std::optional<std::string> output;
  std::optional<std::int64_t> frames;
  std::int64_t skipped_frames = 0;
  double zoom = 1;
  ViewOptions view;
  gl::Size size{1920, 1080};
  bool overlay = false;
  bool json = false;
};

void declare_render(CLI::App& command, RenderOptions& options) {
  add_simulation_options(command, options);
  add_text(command, "-o,--output", "OUT.png",
           "The last frame; every frame if the name has %04d, or ends in .mp4 or .gif", options.output);
  add(command, "--frames", "K", "How many frames, at 60 per second (default: 1, or 300 for a video)",
      [&](Text text) { options.frames = parse_count(text); });
  add(command, "--skip", "K", "Frames to play before the first",
      [&](Text text) { options.skipped_frames = text == "0" ? 0 : parse_count(text); });
  add(command, "--zoom", "X", "Magnify the scene's own view (default: 1)",
      [&](Text text) { options.zoom = parse_factor(text, 0.001, 1000); });
  add_view_options(command, options.view);
  add(command, "--size", "WxH", "The image's size (default: 1920x1080)",
      [&](Text text) { options.size = parse_size(text); });
  command.add_flag("--overlay", options.overlay, "Draw the window's panels too");
  command.add_flag("--json", options.json, "Print the results as JSON");
}

void render(const RenderOptions& options) {
  if (!options.output) throw InputError("render needs a name for the image, such as -o shot.png");
  FrameWriter writer(*options.output, options.size);
  const std::int64_t frames = options.frames.value_or(writer.is_video() ? 300 : 1);
  TraceOutput trace(options, options.output);

  Results results;
  results.machine = detect_machine_for(options, options.overlay || may_use_gpu(options));
  OpenedFile input;
  SimulationConfig config = resolve_config(options, results.machine, &input);
  require_not_read(*options.output, input);
  HeadlessSurface surface(options.size, config.execution.device);
  const Capabilities capabilities =
      probe_capabilities(results.machine, surface.info(), config.execution.device, options.disabled);
  fit_to_display(config, capabilities);
  explain_view(options.view, config);
  results.begin(input, config);

  const InterruptHandler handler;
  Application app(capabilities, surface, config, {.timing = Timing::recorded, .view = options.view});
  std::optional<ui::Overlay> overlay;
  if (options.overlay) overlay.emplace(app, nullptr);
  UserInterface* const panels = overlay ? &*overlay : nullptr;
  app.warm_up(100, panels);
  app.viewport.controls.camera.zoom(std::log(options.zoom) / std::log(Camera::magnification_per_notch));
  app.profiler.trace_to(trace.get());
  if (options.json) results.start = diagnose(app.runner.simulation());
  LoadMonitor load(capabilities.draws_on_device || config.execution.on_gpu()
                       ? &results.machine.gpu(config.execution.device)
                       : nullptr);
  {
    const auto tick = [&] {
      if (InterruptHandler::interrupted()) throw std::runtime_error("interrupted");
      return app.tick(panels);
    };
    ProgressLine progress;
    for (std::int64_t frame = 1; frame <= options.skipped_frames; ++frame) {
      tick();
      progress.update("skipping frame", frame, options.skipped_frames);
    }
    for (std::int64_t frame = 1; frame <= frames; ++frame) {
      const FrameReport report = tick();
      results.step_ms.insert(results.step_ms.end(), report.step_ms.begin(), report.step_ms.end());
      for (const StageBreakdown& breakdown : report.breakdowns) results.samples.add(breakdown);
      if (writer.takes_every_frame() || frame == frames) {
        if (panels != nullptr) app.redraw(panels);  // with this frame's own figures
        writer.add(surface.read());
      }
      progress.update("frame", frame, frames);
    }
  }
  if (const auto busy = load.check()) results.warn(*busy);
  for (const Notice& notice : app.notices.all()) remark(notice.text);
  writer.finish();
  trace.save();
  results.memory = app.runner.memory();
  results.drawing = {surface.info().renderer, app.viewport.renderer().technique(), surface.size()};
  if (!app.runner.simulation().totals().finite()) throw NotFinite();
  const std::optional<Warning> drift = app.runner.check_energy();
  results.conclude(app.runner.simulation(), app.runner.energy(), drift);
  print(options.json ? to_json(results) : to_text(results));
}

}  // namespace

Command render_command() {
  return make_command("render", "Draw frames offscreen and time them", declare_render, render);
}

}  // namespace motes::cli
