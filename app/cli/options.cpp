#include "app/cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/cli/console.hpp"
#include "app/cli/option_values.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/columns.hpp"
#include "sim/scenes/model_registry.hpp"
#include "sim/scenes/unit_systems.hpp"

namespace motes::cli {
namespace {

using Text = const std::string&;

// An option whose values go to `take` in the order given, and whose errors name it.
void add(CLI::App& command, Text name, Text value, Text help, const std::function<void(Text)>& take) {
  const auto take_all = [=](const std::vector<std::string>& texts) {
    try {
      for (Text text : texts) take(text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name.substr(name.rfind(',') + 1), error.what()));
    }
    return true;
  };
  command.add_option(name, take_all, help)
      ->option_text(value)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_machine_options(CLI::App& command, Options& options) {
  add(command, "--device", "D", "The GPU, by CUDA's number",
      [&](Text text) { options.device = parse_integer(text, 0, 1023); });
  add(command, "--disable", "LIST", "Do without cuda, interop, compute-shaders, cpu-drawing or stage-timers",
      [&](Text text) { turn_off(options.disabled, text); });
}

void add_file_options(CLI::App& command, Options& options) {
  command.add_option("FILE", options.file, "A table, Tipsy, Gadget-2 or PLY file, a scene or a snapshot")
      ->type_name("");
  add(command, "--columns", "LIST", "For a table with no header, such as id,mass,x,y,z,vx,vy,vz; _ skips one",
      [&](Text text) {
        ColumnNames::parse(text);
        options.columns = text;
      });
  add(command, "--units", "NAME", "Sets G: nbody, si, cgs, au-day, au-year, pc, kpc or gadget", [&](Text text) {
    const UnitSystem& system = unit_systems.at(
        find_name("system of units", lower_case(text), names_of(unit_systems, &UnitSystem::name)));
    options.settings.push_back(fmt::format("G={}", system.gravitational_constant));
  });
  add(command, "--model", "NAME", "The physics (default: the scene's)",
      [&](Text text) { options.model = builtin_models().find(text); });
  add(command, "--set", "KEY=VALUE",
      "A parameter of the model, such as dt, G, softening or integrator; repeatable",
      [&](Text text) { options.settings.push_back(text); });
}

void add_scene_options(CLI::App& command, Options& options) {
  add_file_options(command, options);
  add(command, "--scene", "NAME", "A built-in scene; `motes scenes` lists them (default: tidal)",
      [&](Text text) { options.scene = text; });
  add(command, "--precision", "P", "f32 (default) or f64", [&](Text text) {
    options.precision = static_cast<Precision>(find_name("precision", text, precision_names));
  });
  add(command, "--seed", "N", "For the scene's random numbers (default: 1)",
      [&](Text text) { options.seed = parse_seed(text); });
  add(command, "--threads", "T", "For the cpu backend (default: every usable core)",
      [&](Text text) { options.threads = parse_integer(text, 1, 1024); });
  add(command, "--trace", "OUT.json", "Write every stage's span, for Perfetto",
      [&](Text text) { options.trace = text; });
  add_machine_options(command, options);
}

void add_simulation_options(CLI::App& command, Options& options) {
  add_scene_options(command, options);
  add(command, "-n,--particles", "N", "100000, 100k, 2.5M, 1e6 or 1,000,000",
      [&](Text text) { options.count = parse_count(text); });
  add(command, "--backend", "NAME", "auto (default), cpu-scalar, cpu or gpu",
      [&](Text text) { options.backend = parse_backend(text); });
  add(command, "--transfer", "MODE",
      "How GPU results travel: interop (default), pinned, pageable or round-trip", [&](Text text) {
        options.transfer = static_cast<Transfer>(find_name("transfer mode", text, transfer_names));
      });
}

void add_size(CLI::App& command, Options& options, Text help) {
  add(command, "--size", "WxH", help, [&](Text text) { options.size = parse_size(text); });
}

void add_view_options(CLI::App& command, Options& options) {
  add(command, "--colour-by,--color-by", "WHAT",
      "scene (default), speed, group, density, age, block, warp or thread", [&](Text text) {
        options.view.colouring = user_colourings.at(find_name("colouring", text, names_of(user_colourings)));
      });
  add(command, "--show", "LIST", "Some of trails, cells, particles (of water) and high-contrast",
      [&](Text text) { turn_on(options.view, text); });
  add(command, "--time-scale", "X", "How fast the scene plays (default: 1)",
      [&](Text text) { options.view.time_scale = parse_factor(text, 0.05, 8); });
}

CLI::App& add_command(CLI::App& app, Options& options, Command command, Text name, Text help) {
  return *app.add_subcommand(name, help)->parse_complete_callback([&options, command] {
    options.command = command;
  });
}

void add_recording(CLI::App& command, Options& options) {
  command.add_flag("--recording", options.recording, "Lay the sweep that was recorded on an H100 beside yours");
}

void declare_sweep(CLI::App& command, Options& options) {
  SweepRequest& request = options.sweep;
  add_scene_options(command, options);
  add(command, "--from", "N", "The smallest count (default: 100)",
      [&](Text text) { request.from = parse_count(text); });
  add(command, "--to", "N", "The largest count (default: 100M, or 1M for nbody)",
      [&](Text text) { request.to = parse_count(text); });
  add(command, "-n,--particles", "N", "One count only",
      [&](Text text) { request.from = request.to = parse_count(text); });
  add(command, "--backend", "LIST", "Some of cpu-scalar, cpu and gpu (default: all that are here)",
      [&](Text text) {
        for (Text name : split_list(text)) {
          if (const auto backend = parse_backend(name)) request.backends.push_back(*backend);
        }
      });
  add(command, "--transfer", "LIST", "Some of interop, pinned, pageable and round-trip (default: all)",
      [&](Text text) {
        for (Text name : split_list(text))
          request.transfers.push_back(static_cast<Transfer>(find_name("transfer mode", name, transfer_names)));
      });
  add(command, "--vary", "KEY=a,b,c",
      "A second axis: threads, block-size, precision, steps-per-transfer or a parameter", [&](Text text) {
        if (!std::exchange(request.vary, text).empty())
          throw InputError("a sweep varies one key besides the count");
      });
  add(command, "--seconds", "S", "About how long to take; more reaches slower points (default: 30)",
      [&](Text text) { request.seconds = parse_integer(text, 1, 86'400); });
  add(command, "-o,--output", "OUT.json", "The results, saved after every point",
      [&](Text text) { options.output = text; });
  add(command, "--csv", "OUT.csv", "The points as a table", [&](Text text) { options.csv = text; });
  add(command, "--report", "OUT.html", "A page with plots and findings",
      [&](Text text) { options.report = text; });
  add_recording(command, options);
  command.add_flag("--resume", options.resume, "Go on with the sweep in the output file");
  command.add_flag("--json", options.json, "Print the results as JSON too");
  command.final_callback([&] {
    constexpr std::array describing{"FILE",  "--units",   "--scene",    "--model", "--precision",
                                    "--set", "--seed",    "--threads",  "--from",  "--to",
                                    "-n",    "--backend", "--transfer", "--vary",  "--seconds"};
    options.describes_sweep =
        std::ranges::any_of(describing, [&](const char* name) { return command.count(name) > 0; });
  });
}

void declare_report(CLI::App& command, Options& options) {
  command.add_option("FILES", options.sweep_files, "Sweeps' JSON files, from any machines")->type_name("");
  add(command, "-o,--output", "OUT.html", "The page", [&](Text text) { options.output = text; });
  add(command, "--csv", "OUT.csv", "All their points as one table", [&](Text text) { options.csv = text; });
  add_recording(command, options);
}

void declare(CLI::App& app, Options& options) {
  app.set_version_flag(
      "--version", fmt::format("motes {}{}", MOTES_VERSION, MOTES_CUDA != 0 ? " with CUDA" : " without CUDA"));
  app.require_subcommand(0, 1);
  add_simulation_options(app, options);
  add_size(app, options, "Of the window (default: suits the monitor)");

  add_view_options(app, options);
  add(app, "--lesson", "NAME", "Open with this lesson", [&](Text text) { options.lesson = text; });
  app.add_flag("--fullscreen", options.fullscreen, "Fill the monitor");
  app.add_flag("--hold-fps", options.hold_rate, "Raise the count to the most that keeps 60 fps");
  app.add_flag("--tour", options.tour, "Go through the scenes unattended, until any input");
  app.add_flag("--kiosk", options.kiosk,
               "A tour that resumes after a minute idle, with no quitting and no files");
  add(app, "--compare", "SWEEP.json", "Lay a saved sweep over the plots; repeatable",
      [&](Text text) { options.sweep_files.push_back(text); });
  add_recording(app, options);

  CLI::App& run =
      add_command(app, options, Command::run, "run", "Step a scene and time it, with no window and no OpenGL");
  add_simulation_options(run, options);
  add(run, "--steps", "K", "How many steps (default: 100)",
      [&](Text text) { options.steps = text == "0" ? 0 : parse_count(text); });
  add(run, "--save", "OUT", "At the end: .csv, .ply, .vtk, .vtu, .tipsy, a .motes snapshot or a .toml scene",
      [&](Text text) { options.save = text; });
  add(run, "--every", "K", "Save every K steps instead, as a series that ParaView plays",
      [&](Text text) { options.every = parse_count(text); });
  run.add_flag("--check-forces", options.check_forces,
               "For gravity: the forces' error at the end, and the energy's drift");
  run.add_flag("--json", options.json, "Print the results as JSON");

  CLI::App& render =
      add_command(app, options, Command::render, "render", "Draw frames offscreen and time them");
  add_simulation_options(render, options);
  add(render, "-o,--output", "OUT.png",
      "The last frame; every frame if the name has %04d, or ends in .mp4 or .gif",
      [&](Text text) { options.output = text; });
  add(render, "--frames", "K", "How many frames, at 60 a second (default: 1, or 300 for a video)",
      [&](Text text) { options.frames = parse_count(text); });
  add(render, "--skip", "K", "Frames to play before the first",
      [&](Text text) { options.skipped_frames = text == "0" ? 0 : parse_count(text); });
  add(render, "--zoom", "X", "Magnify the scene's own view (default: 1)",
      [&](Text text) { options.zoom = parse_factor(text, 0.001, 1000); });
  add_view_options(render, options);
  add_size(render, options, "Of the picture (default: 1920x1080)");
  render.add_flag("--overlay", options.overlay, "Draw the window's panels too");
  render.add_flag("--json", options.json, "Print the results as JSON");

  declare_sweep(
      add_command(app, options, Command::sweep, "sweep", "Time against count on every path, and what it shows"),
      options);
  declare_report(add_command(app, options, Command::report, "report", "One page from saved sweeps"), options);
  CLI::App& ceilings = add_command(app, options, Command::ceilings, "ceilings",
                                   "Measure this machine's bandwidths, arithmetic rates and launch time");
  add_machine_options(ceilings, options);
  ceilings.add_flag("--json", options.json, "As JSON");

  CLI::App& lesson =
      add_command(app, options, Command::lesson, "lesson", "List the lessons on timing a GPU, or run one");
  lesson.add_option("NAME", options.lesson, "The lesson")->type_name("");
  lesson.add_option("--as-child", options.child_output)->group("");  // how a lesson starts its second process
  lesson.add_flag("--json", options.json, "As JSON");
  add_machine_options(lesson, options);

  CLI::App& info =
      add_command(app, options, Command::info, "info", "Say what is read from a file, and what is assumed");
  add_file_options(info, options);
  info.add_flag("--json", options.json, "As JSON");

  add_command(app, options, Command::scenes, "scenes", "List the built-in scenes")
      .add_flag("--json", options.json, "As JSON");
  add_machine_options(add_command(app, options, Command::doctor, "doctor",
                                  "Say what works on this machine, why not, and the fix"),
                      options);
}

// A first word that is no command is taken for a file. If there is none, a mistyped command is likelier.
void check_first_word(const CLI::App& app, const Options& options) {
  if (options.command != Command::window || !options.file) return;
  std::error_code unreadable;
  if (options.file->find_first_of("./\\") != std::string::npos ||
      std::filesystem::exists(*options.file, unreadable) ||
      std::filesystem::exists(*options.file + ".0", unreadable))
    return;
  const auto names = names_of(app.get_subcommands({}), &CLI::App::get_name);
  throw InputError(fmt::format("{} is neither a file nor a command; the commands are: {}", quote(*options.file),
                               join(names)));
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  options.argv = argv;
  CLI::App app(
      "Motes: a particle simulator that shows where a frame's time goes. With no command it opens the window.",
      "motes");
  declare(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    check_first_word(app, options);
    throw InputError(std::string(error.what()) + "; --help lists the options");
  }
  check_first_word(app, options);
  if (!options.columns.empty() && !options.file) throw InputError("--columns needs a file");
  if (options.disabled.stage_timers && options.command != Command::run && options.command != Command::render) {
    throw InputError("--disable stage-timers is for run and render, to measure what the timers cost");
  }
  return options;
}

}  // namespace motes::cli
