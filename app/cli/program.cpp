#include "app/cli/program.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <new>
#include <sstream>

#include "app/cli/classroom_commands.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "sim/base/error.hpp"
#include "sim/base/platform_program.hpp"
#include "sim/base/text.hpp"

namespace motes::cli {
namespace {

// The top level has the window's options. One that is written before a command's name counts for that command
// too.
void inherit_options(const CLI::App& app, CLI::App& command) {
  for (const CLI::Option* const given : app.get_options()) {
    CLI::Option* const same = command.get_option_no_throw(given->get_name());
    if (same != nullptr && given->count() > 0) same->add_result(given->results());
  }
}

// A first word that is no command is taken for a file. If there is no such file, a mistyped command is
// likelier.
void check_first_word(const CLI::App& app, const std::optional<std::string>& word) {
  if (!app.get_subcommands().empty() || !word) return;
  std::error_code unreadable;
  if (word->find_first_of("./\\") != std::string::npos || std::filesystem::exists(*word, unreadable) ||
      std::filesystem::exists(*word + ".0", unreadable))
    return;
  const auto names = names_of(app.get_subcommands({}), &CLI::App::get_name);
  throw InputError(
      fmt::format("{} is neither a file nor a command; the commands are: {}", quote(*word), join(names)));
}

void check_shared_options(const Command& command) {
  if (command.file != nullptr && !command.file->columns.empty() && !command.file->file)
    throw InputError("--columns needs a file");
  if (command.file != nullptr && command.file->skip_invalid && !command.file->file)
    throw InputError("--skip-invalid needs a file");
  if (command.machine != nullptr && command.machine->disabled.stage_timers && command.name != "run" &&
      command.name != "render")
    throw InputError("--disable stage-timers is for run and render, to measure what the timers cost");
}

// Whatever its options are, it only says why it is missing.
Command absent_command(std::string name, const std::string& why) {
  return {std::move(name), "Not in this build",
          [](CLI::App& parser) { parser.prefix_command()->set_help_flag(); }, [why] { throw InputError(why); }};
}

std::vector<Command> named_commands(char** argv, const OptionalParts& parts) {
  const ClassroomCommands* const classroom = parts.classroom;
  return {
      parts.serve_command != nullptr
          ? parts.serve_command(argv)
          : absent_command(
                "serve",
                "this build has no server; install cpp-httplib 0.43, and build again with -DMOTES_SERVE=ON"),
      run_command(),
      render_command(),
      sweep_command(),
      report_command(classroom),
      ceilings_command(),
      classroom != nullptr ? classroom->lesson_command(argv)
                           : absent_command("lesson", needs_classroom("a lesson")),
      classroom != nullptr ? classroom->exercise_command()
                           : absent_command("exercise", needs_classroom("an exercise")),
      info_command(),
      scenes_command(),
      doctor_command(argv)};
}

void execute_command_line(int argc, char** argv, const OptionalParts& parts) {
  platform::prepare_console();
  const Command window = window_command(argv);
  const std::vector<Command> commands = named_commands(argv, parts);
  CLI::App app(window.help, "motes");
  app.set_version_flag(
      "--version", fmt::format("motes {}{}", MOTES_VERSION, MOTES_CUDA != 0 ? " with CUDA" : " without CUDA"));
  app.require_subcommand(0, 1);
  window.declare(app);
  const Command* chosen = &window;
  for (const Command& command : commands) {
    CLI::App* const parser = app.add_subcommand(command.name, command.help);
    command.declare(*parser);
    parser->preparse_callback([&app, &chosen, &command, parser](std::size_t /*remaining*/) {
      chosen = &command;
      inherit_options(app, *parser);
    });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    return;
  } catch (const CLI::ParseError& error) {
    check_first_word(app, window.file->file);
    throw InputError(std::string(error.what()) + "; --help lists the options");
  }
  check_first_word(app, window.file->file);
  check_shared_options(*chosen);
  if (chosen->file != nullptr) chosen->file->classroom = parts.classroom;
  const bool draws =
      chosen == &window || chosen->name == "serve" || chosen->name == "render" || chosen->name == "lesson";
  if (draws && parts.classroom != nullptr) platform::let_idle_workers_sleep(argv);
  chosen->execute();
}

}  // namespace

int run_program(int argc, char** argv, const OptionalParts& parts) {
  try {
    execute_command_line(argc, argv, parts);
    return 0;
  } catch (const InputError& error) {
    remark(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    remark("out of memory");
  } catch (const std::exception& error) {
    remark(error.what());
  }
  return 1;
}

}  // namespace motes::cli
