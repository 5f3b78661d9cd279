#include <fmt/format.h>

#include <chrono>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/prime.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/stall_guard.hpp"
#include "app/ui/overlay.hpp"
#include "app/ui/status_log.hpp"
#include "render/interop.hpp"

namespace motes::cli {
namespace {

void reconsider_offload(const Options& options, const Machine& machine, bool window_opened) {
  const PrimeMove move =
      decide_prime({.wants_interop = machine.has_gpu() && !options.disabled.interop,
                    .window_opened = window_opened,
                    .draws_on_device = window_opened && machine.has_gpu() && cuda_device_of_context(),
                    .attempt = platform::environment("MOTES_PRIME"),
                    .user_chose_vendor = platform::environment("__GLX_VENDOR_LIBRARY_NAME").has_value()});
  if (move == PrimeMove::stay) return;
  remark(move == PrimeMove::try_offload ? "OpenGL is not on the NVIDIA card; trying PRIME offload"
                                        : "PRIME offload gave no window; going on without it");
  platform::restart_with(variables_for(move), options.argv);
}

// A few seconds of steps, for a machine that cannot show them.
void run_without_display(const Options& options, std::string_view why) {
  remark(std::string(why) +
         ", so the scene runs for a few seconds without a window. `motes render -o shot.png` draws a picture "
         "of it.");
  Options headless = options;
  headless.steps = 1'000'000;
  headless.seconds = 3;
  run(headless);
}

Options without_file(Options options) {
  options.file.reset();
  options.model = nullptr;
  options.settings.clear();
  return options;
}

void play_until_closed(const Options& options, Window& window, FrameLoop& loop, Show& show,
                       ui::Overlay& overlay, const std::function<void()>& note_frame) {
  ui::StatusLog status;
  while (options.kiosk || !window.closing() ||
         (loop.has_errands() && !show.lecture.is_open() && !window.minimised())) {
    note_frame();
    if (window.minimised()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      window.poll_events();
      continue;
    }
    if (show.lecture.is_open()) {
      loop.set_suspended(true);
      show.lecture.work(options.argv[0], [&] {
        loop.frame(&overlay);
        if (window.closing()) show.lecture.cancel();
      });
    }
    ui::play_frame(loop, show, overlay);
    if (show.relaunch) window.close();
    status.write(loop, overlay);
  }
}

// Returns the command line for a relaunch, if the user asked for one.
CommandLine run_window(const Options& options) {
  if (options.lesson) find_lesson(*options.lesson);
  const Machine machine = detect_machine_for(options);
  OpenedFile opened;
  std::optional<Documents::Question> question;
  SimulationConfig config;
  try {
    config = resolve_config(options, machine, &opened);
  } catch (const AmbiguousColumns& error) {
    if (options.kiosk) throw;
    question = {options.file.value(), error.first_rows, {.model = options.model, .settings = options.settings}};
    config = resolve_config(without_file(options), machine);
  }
  TraceOutput trace(options);
  SettingsFile remembered(platform::settings_folder());
  Settings& settings = remembered.settings;
  std::optional<StallGuard> guard(std::in_place, options);
  std::optional<Window> window;
  try {
    window.emplace(options.size, settings.window);
  } catch (const gl::Error& error) {
    guard.reset();
    reconsider_offload(options, machine, false);
    run_without_display(options, error.what());
    return {};
  }
  reconsider_offload(options, machine, true);
  if (machine.has_gpu() && !options.device) config.execution.device = cuda_device_of_context().value_or(0);
  const Capabilities capabilities =
      Capabilities::probe(machine, window->info(), config.execution.device, options.disabled);
  fit_to_display(config, capabilities);

  FrameLoop loop(capabilities, *window, config, Timing::live);
  explain_view(options.view, config);
  if (!remembered.problem.empty()) remark(remembered.problem);
  loop.viewer().view = options.view;
  bool& high_contrast = loop.viewer().view.style.high_contrast;
  high_contrast = high_contrast || settings.high_contrast;
  if (!settings.overlay) loop.post("H shows the overlay.");
  if (const auto explanation = guard->explanation()) loop.post(*explanation);
  Show show(loop, settings, options.kiosk);
  if (opened.scene) show.documents.adopt({options.file.value(), {.columns = options.columns}, opened});
  show.documents.question = question;
  show.holder.set_on(options.hold_rate);
  if (options.tour) show.tour.start();
  ui::Overlay overlay(loop, show, &*window);
  loop.trace_to(trace.get());
  overlay.laboratory().show_recording = options.recording;
  for (const std::string& file : options.sweep_files) overlay.laboratory().add_file(file);
  loop.frame(&overlay);  // a count that does not fit is refused here, before anything shows
  if (options.lesson) show.lecture.open(*options.lesson);
  window->show();
  window->set_fullscreen(options.fullscreen);
  const StallGuard::Describe describe = [&](const SimulationConfig& again) {
    CommandLine words = relaunch_words(options, again, show.documents.last());
    const gl::Size size = window->windowed_size();
    words.push_back(fmt::format("--size={}x{}", std::max(size.width, 1), std::max(size.height, 1)));
    if (window->fullscreen()) words.emplace_back("--fullscreen");
    return words;
  };
  play_until_closed(options, *window, loop, show, overlay, [&] { guard->note_frame(loop, describe); });
  guard.reset();
  show.recording.stop();
  settings.window = window->windowed_size();
  settings.high_contrast = high_contrast;
  remembered.save();
  if (!remembered.problem.empty()) remark(remembered.problem);
  trace.save();
  if (!show.relaunch) return {};
  SimulationConfig lost = loop.lost_on_gpu().value();
  lost.execution.backend = Backend::gpu;
  return describe(lost);
}

}  // namespace

void open_window(const Options& options) {
  if (!platform::has_display()) {
    run_without_display(options, "there is no display");
    return;
  }
  const CommandLine words = run_window(options);
  if (words.empty()) return;
  relaunch(words, std::array{platform::Variable{stalled_variable, nullptr}});
  throw std::runtime_error(cannot_relaunch);
}

}  // namespace motes::cli
