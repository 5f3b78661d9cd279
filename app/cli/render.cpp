#include <cmath>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/results.hpp"
#include "app/ui/overlay.hpp"
#include "render/offscreen.hpp"

namespace motes::cli {

void render(const Options& options) {
  if (!options.output) throw InputError("render needs a name for the picture, such as -o shot.png");
  const gl::Size size = options.size.pixels() > 0 ? options.size : gl::Size{1920, 1080};
  FrameWriter writer(*options.output, size);
  const std::int64_t frames = options.frames.value_or(writer.is_video() ? 300 : 1);
  TraceOutput trace(options);

  Results results;
  results.machine = detect_machine_for(options, options.overlay || may_use_gpu(options));
  SimulationConfig config = resolve_config(options, results.machine);
  Offscreen surface(size, config.execution.device);
  const Capabilities capabilities =
      Capabilities::probe(results.machine, surface.info(), config.execution.device, options.disabled);
  fit_to_display(config, capabilities);
  explain_view(options.view, config);

  FrameLoop loop(capabilities, surface, config, Timing::recorded);
  loop.viewer().view = options.view;
  Settings settings;
  Show show(loop, settings, false);
  std::optional<ui::Overlay> overlay;
  if (options.overlay) overlay.emplace(loop, show, nullptr);
  Layer* const layer = overlay ? &*overlay : nullptr;
  loop.warm_up(100, layer);
  loop.viewer().camera.zoom(std::log(options.zoom) / std::log(Camera::magnification_per_notch));
  loop.trace_to(trace.get());
  results.start = diagnose(loop.simulation());
  {
    ProgressLine progress;
    for (std::int64_t frame = 1; frame <= options.skipped_frames; ++frame) {
      loop.frame(layer);
      progress.update("skipping frame", frame, options.skipped_frames);
    }
    for (std::int64_t frame = 1; frame <= frames; ++frame) {
      const FrameReport report = loop.frame(layer);
      results.step_ms.insert(results.step_ms.end(), report.step_ms.begin(), report.step_ms.end());
      for (const StageBreakdown& breakdown : report.settled) results.samples.add(breakdown);
      if (writer.takes_every_frame() || frame == frames) {
        if (layer != nullptr) loop.redraw(*layer);  // with this frame's own figures
        writer.add(surface.read());
      }
      progress.update("frame", frame, frames);
    }
  }
  if (const auto& notice = loop.notice()) remark(notice->text);
  writer.finish();
  trace.save();
  results.memory = loop.memory();
  results.drawing = {surface.info().renderer, loop.renderer().technique(), surface.size()};
  results.conclude(loop.simulation());
  print(options.json ? to_json(results) : to_text(results));
}

}  // namespace motes::cli
