#include "app/cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/cli/console.hpp"
#include "app/cli/option_values.hpp"
#include "app/runner/execution_names.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/columns.hpp"
#include "sim/scenes/model_registry.hpp"
#include "sim/scenes/unit_systems.hpp"

namespace motes::cli {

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

void add_text(CLI::App& command, Text name, Text value, Text help, std::optional<std::string>& text) {
  add(command, name, value, help, [&](Text given) { text = given; });
}

void add_flag(CLI::App& command, Text name, Text help, bool& flag) {
  command.add_flag(name, flag, help);
}

void add_positional(CLI::App& command, Text name, Text help, std::optional<std::string>& text) {
  command.add_option(name, text, help)->type_name("");
}

void add_required_positional(CLI::App& command, Text name, Text help, std::string& text) {
  command.add_option(name, text, help)->required();
}

void add_hidden_text(CLI::App& command, Text name, std::optional<std::string>& text) {
  command.add_option(name, text)->group("");
}

void set_footer(CLI::App& command, Text footer) {
  command.footer(footer);
}

CLI::App& add_subcommand(CLI::App& command, Text name, Text help, bool& given) {
  command.require_subcommand(0, 1);
  CLI::App& subcommand = *command.add_subcommand(name, help);
  if (help.empty()) subcommand.group("");
  subcommand.preparse_callback([&given](std::size_t /*remaining*/) { given = true; });
  return subcommand;
}

void add_machine_options(CLI::App& command, MachineOptions& options) {
  add(command, "--device", "D",
      "The number that `motes doctor` gives the device (default: the first that works)",
      [&](Text text) { options.device = parse_integer(text, 0, 1023); });
  add(command, "--disable", "LIST",
      "Do without cuda, webgpu, interop, compute-shaders, cpu-drawing, graphs or stage-timers",
      [&](Text text) { turn_off(options.disabled, text); });
}

void add_file_options(CLI::App& command, FileOptions& options) {
  command
      .add_option("FILE", options.file,
                  "A table, a Tipsy, Gadget, HDF5 or PLY file, a scene, a snapshot or a series")
      ->type_name("");
  add(command, "--columns", "LIST",
      "The columns of a table with no header, such as id,mass,x,y,z,vx,vy,vz; _ skips one", [&](Text text) {
        ColumnNames::parse(text);
        options.columns = text;
      });
  command.add_flag("--skip-invalid", options.skip_invalid,
                   "Drop the rows that are not finite, and say how many");
  add(command, "--units", "NAME", "Sets G: " + join(names_of(unit_systems, &UnitSystem::name)),
      [&](Text text) { options.settings.push_back(setting_for_units(text)); });
  add(command, "--model", "NAME", "The physics (default: the scene's)",
      [&](Text text) { options.model = builtin_models().find(text); });
  add(command, "--set", "KEY=VALUE",
      "A parameter of the model, such as dt, G, softening or integrator; repeatable",
      [&](Text text) { options.settings.push_back(text); });
}

void add_scene_options(CLI::App& command, SceneOptions& options) {
  add_file_options(command, options);
  add_text(command, "--scene", "NAME", "A built-in scene; `motes scenes` lists them (default: tidal)",
           options.scene);
  add(command, "--precision", "P", "f32 (default) or f64", [&](Text text) {
    options.precision = static_cast<Precision>(find_name("precision", text, precision_names));
  });
  add(command, "--seed", "N", "The seed of the scene's random numbers (default: 1)",
      [&](Text text) { options.seed = parse_seed(text); });
  add(command, "--threads", "T", "The number of threads of the cpu backend (default: every usable core)",
      [&](Text text) { options.threads = parse_integer(text, 1, 1024); });
  add_text(command, "--trace", "OUT.json", "Write a trace of every stage, for Perfetto", options.trace);
  add_machine_options(command, options);
}

void add_simulation_options(CLI::App& command, SimulationOptions& options) {
  add_scene_options(command, options);
  add(command, "-n,--particles", "N", "The particle count: 100000, 100k, 2.5M, 1e6 or 1,000,000",
      [&](Text text) { options.count = parse_count(text); });
  add(command, "--backend", "NAME", "auto (default), " + join(backend_names()),
      [&](Text text) { options.backend = parse_backend(text); });
  add(command, "--transfer", "MODE",
      "How GPU results reach OpenGL: interop (default), pinned, pageable, round-trip or fused", [&](Text text) {
        options.transfer = static_cast<Transfer>(find_name("transfer mode", text, transfer_names));
      });
}

void add_view_options(CLI::App& command, ViewOptions& view) {
  add(command, "--colour-by,--color-by", "WHAT",
      "scene (default), speed, group, density, age, block, warp or thread", [&](Text text) {
        view.colouring = user_colourings.at(find_name("colouring", text, names_of(user_colourings)));
      });
  add(command, "--show", "LIST", "Some of trails, cells, particles (of water) and high-contrast",
      [&](Text text) { turn_on(view, text); });
  add(command, "--time-scale", "X", "How fast the scene plays (default: 1)",
      [&](Text text) { view.time_scale = parse_factor(text, 0.05, 8); });
}

void add_race_option(CLI::App& command, std::optional<RaceNames>& names) {
  add(command, "--race", "A,B", "Run two backends or transfer modes side by side, such as cpu,gpu or slow,fast",
      [&](Text text) {
        const std::vector<std::string> sides = split_list(text);
        if (sides.size() != 2)
          throw InputError("expected two names, such as cpu,gpu or round-trip,interop, not " + quote(text));
        names = {parse_execution_name(sides[0]), parse_execution_name(sides[1])};
      });
}

RaceExecutions resolve_race(const RaceNames& names, const Capabilities& capabilities,
                            const ExecutionConfig& base) {
  const auto resolve = [&](Text name) {
    const std::optional<ExecutionConfig> execution = named_execution(name, capabilities, base);
    if (!execution) {
      const bool is_backend = std::ranges::count(backend_names(), name) > 0;
      throw InputError(
          fmt::format("--race: {} needs a GPU, but {}. --race slow,fast works on any machine", name,
                      capabilities.machine.why_absent(is_backend ? find_backend(name) : Backend::gpu).cause));
    }
    // Before the window opens, only the backend's own limits are known, and the remark waits.
    if (std::ranges::count(transfer_names, name) > 0 && name != name_of(execution->transfer) &&
        capabilities.has_opengl()) {
      const Backend backend = execution->backend;
      remark(fmt::format("that side of the race copies through {} memory: {}", name_of(execution->transfer),
                         backend->has_interop ? "no interop: " + capabilities.no_interop.value().cause
                                              : fmt::format("{} has no {} mode", backend->api, name)));
    }
    return *execution;
  };
  return {resolve(names[0]), resolve(names[1])};
}

void add_recording_flag(CLI::App& command, bool& recording) {
  command.add_flag("--recording", recording, "Show the sweep that was recorded on an H100 beside yours");
}

}  // namespace motes::cli
