#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>

#include "app/cli/options.hpp"

namespace motes::cli {

// `execute` throws InputError for a wrong call or bad input, and anything else for a failure.
struct Command {
  std::string name;
  std::string help;
  std::function<void(CLI::App&)> declare;
  std::function<void()> execute;

  // Its options, if it has these groups.
  FileOptions* file = nullptr;
  const MachineOptions* machine = nullptr;
};

// The command owns its options: `declare` tells the parser how to fill them in.
template <class Options>
Command make_command(std::string name, std::string help, void (*declare)(CLI::App&, Options&),
                     void (*execute)(const Options&), Options defaults = {}) {
  const auto options = std::make_shared<Options>(std::move(defaults));
  Command command{std::move(name), std::move(help), [=](CLI::App& parser) { declare(parser, *options); },
                  [=] { execute(*options); }};
  if constexpr (std::derived_from<Options, FileOptions>) command.file = options.get();
  if constexpr (std::derived_from<Options, MachineOptions>) command.machine = options.get();
  return command;
}

// Each is in the file of its name. Those that may start the program again take its command line.
Command window_command(char** argv);
Command run_command();
Command render_command();
Command sweep_command();
Command report_command(const ClassroomCommands* classroom);
Command ceilings_command();
Command info_command();
Command scenes_command();
Command doctor_command(char** argv);

}  // namespace motes::cli
