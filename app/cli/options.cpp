#include "app/cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "app/cli/console.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/models/registry.hpp"

namespace motes::cli {
namespace {

using Text = const std::string&;

template <class Integer>
Integer parse_integer(std::string_view text, Integer low, Integer high) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < low || value > high) {
    throw InputError(fmt::format("expected a whole number from {} to {}, not {}", low, high, quote(text)));
  }
  return value;
}

gl::Size parse_size(Text text) {
  const std::size_t by = text.find_first_of("xX");
  if (by == std::string::npos) throw InputError("expected WIDTHxHEIGHT, such as 1920x1080, not " + quote(text));
  return {parse_integer(text.substr(0, by), 1, 16384), parse_integer(text.substr(by + 1), 1, 16384)};
}

std::uint64_t parse_seed(Text text) {
  if (text.starts_with('-')) return static_cast<std::uint64_t>(parse_integer<std::int64_t>(text, INT64_MIN, 0));
  return parse_integer<std::uint64_t>(text, 0, UINT64_MAX);
}

std::optional<Backend> parse_backend(Text text) {
  constexpr std::array<std::string_view, 4> names{"auto", backend_names[0], backend_names[1], backend_names[2]};
  const std::size_t index = find_name("backend", text, names);
  return index == 0 ? std::nullopt : std::optional(static_cast<Backend>(index - 1));
}

void disable(Disabled& disabled, Text text) {
  constexpr std::array<std::string_view, 4> names{"cuda", "interop", "compute-shaders", "cpu-drawing"};
  constexpr std::array members{&Disabled::cuda, &Disabled::interop, &Disabled::compute_shaders,
                               &Disabled::cpu_drawing};
  for (const std::string& name : CLI::detail::split(text, ','))
    disabled.*members.at(find_name("feature", name, names)) = true;
}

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
  add(command, "--disable", "LIST", "Do without cuda, interop, compute-shaders or cpu-drawing",
      [&](Text text) { disable(options.disabled, text); });
}

void add_scene_options(CLI::App& command, Options& options) {
  command.add_option("FILE", options.file, "A table of bodies with a header, such as a CSV")->type_name("");
  add(command, "--scene", "NAME", "A built-in scene; `motes scenes` lists them (default: tidal)",
      [&](Text text) { options.scene = text; });
  add(command, "--model", "NAME", "The physics (default: the scene's)",
      [&](Text text) { options.model = &find_model(text); });
  add(command, "--precision", "P", "f32 (default) or f64", [&](Text text) {
    options.precision = static_cast<Precision>(find_name("precision", text, precision_names));
  });
  add(command, "--set", "KEY=VALUE",
      "A parameter of the model, such as dt, G, softening or integrator; repeatable",
      [&](Text text) { options.settings.push_back(text); });
  add(command, "--seed", "N", "For the scene's random numbers (default: 1)",
      [&](Text text) { options.seed = parse_seed(text); });
  add(command, "--threads", "T", "For the cpu backend (default: every usable core)",
      [&](Text text) { options.threads = parse_integer(text, 1, 1024); });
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

CLI::App& add_command(CLI::App& app, Options& options, Command command, Text name, Text help) {
  return *app.add_subcommand(name, help)->parse_complete_callback([&options, command] {
    options.command = command;
  });
}

void declare(CLI::App& app, Options& options) {
  app.set_version_flag(
      "--version", fmt::format("motes {}{}", MOTES_VERSION, MOTES_CUDA != 0 ? " with CUDA" : " without CUDA"));
  app.require_subcommand(0, 1);
  add_simulation_options(app, options);
  add_size(app, options, "Of the window (default: suits the monitor)");

  CLI::App& run =
      add_command(app, options, Command::run, "run", "Step a scene and time it, with no window and no OpenGL");
  add_simulation_options(run, options);
  add(run, "--steps", "K", "How many steps (default: 100)",
      [&](Text text) { options.steps = text == "0" ? 0 : parse_count(text); });
  add(run, "--save", "OUT.csv", "Write the particles at the end", [&](Text text) { options.save = text; });
  run.add_flag("--json", options.json, "Print the results as JSON");

  CLI::App& render =
      add_command(app, options, Command::render, "render", "Draw frames offscreen and time them");
  add_simulation_options(render, options);
  add(render, "-o,--output", "OUT.png", "The last frame; a name with %04d gets every frame",
      [&](Text text) { options.output = text; });
  add(render, "--frames", "K", "How many frames (default: 1)",
      [&](Text text) { options.frames = parse_count(text); });
  add_size(render, options, "Of the picture (default: 1920x1080)");
  render.add_flag("--overlay", options.overlay, "Draw the window's panels too");
  render.add_flag("--json", options.json, "Print the results as JSON");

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
      std::filesystem::exists(*options.file, unreadable))
    return;
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) names.emplace_back(command->get_name());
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
  return options;
}

}  // namespace motes::cli
