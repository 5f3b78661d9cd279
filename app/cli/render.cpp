#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/results.hpp"
#include "app/ui/overlay.hpp"
#include "render/offscreen.hpp"
#include "render/png.hpp"
#include "sim/core/text.hpp"
#include "sim/io/file.hpp"

namespace motes::cli {
namespace {

// A picture's name, in which %d or %04d stands for the frame's number. It is never used as a format string.
class FrameName {
 public:
  explicit FrameName(const std::string& pattern) : before_(pattern) {
    if (!lower_case(pattern).ends_with(".png"))
      throw InputError("--output: the name must end in .png, unlike " + quote(pattern));
    for (std::size_t at = pattern.find('%'); at != std::string::npos; at = pattern.find('%', at + 1)) {
      const std::size_t end = pattern.find_first_not_of("0123456789", at + 1);
      if (pattern[end] != 'd' || end - at > 3) continue;
      digits_ = end == at + 1 ? 1 : std::max(std::stoi(pattern.substr(at + 1, end - at - 1)), 1);
      before_ = pattern.substr(0, at);
      after_ = pattern.substr(end + 1);
      return;
    }
  }

  [[nodiscard]] bool numbered() const { return digits_ > 0; }
  [[nodiscard]] std::string of(std::int64_t frame) const {
    return numbered() ? fmt::format("{}{:0{}}{}", before_, frame, digits_, after_) : before_;
  }

 private:
  std::string before_;
  std::string after_;
  int digits_ = 0;
};

}  // namespace

void render(const Options& options) {
  if (!options.output) throw InputError("render needs a name for the picture, such as -o shot.png");
  const FrameName name(*options.output);
  const AtomicFile writable(name.of(0));
  TraceOutput trace(options);

  Results results;
  results.machine = survey_machine(options.disabled, options.overlay || may_use_gpu(options));
  Setup setup = resolve_setup(options, results.machine);
  Offscreen surface(options.size.pixels() > 0 ? options.size : gl::Size{1920, 1080}, setup.path.device);
  const Abilities abilities =
      Abilities::probe(results.machine, surface.info(), setup.path.device, options.disabled);
  fit_to_display(setup, abilities);

  FrameLoop loop(abilities, surface, setup, Timing::recorded);
  std::optional<ui::Overlay> overlay;
  if (options.overlay) overlay.emplace(loop, builtin_scenes(), nullptr);
  Layer* const layer = overlay ? &*overlay : nullptr;
  loop.warm_up(100, layer);
  loop.trace_to(trace.get());
  results.start = diagnose(loop.simulation());
  {
    ProgressLine progress;
    for (std::int64_t frame = 0; frame < options.frames; ++frame) {
      const FrameReport report = loop.frame(layer);
      results.step_ms.insert(results.step_ms.end(), report.step_ms.begin(), report.step_ms.end());
      for (const Account& account : report.settled) results.samples.add(account);
      if (name.numbered() || frame + 1 == options.frames) {
        if (layer != nullptr) loop.redraw(*layer);  // with this frame's own figures
        write_file(name.of(frame), encode_png(surface.read()));
      }
      progress.update("frame", frame + 1, options.frames);
    }
  }
  trace.save();
  results.memory = loop.memory();
  results.drawing = {surface.info().renderer, loop.renderer().technique(), surface.size()};
  results.conclude(loop.simulation());
  print(options.json ? to_json(results) : to_text(results));
}

}  // namespace motes::cli
