#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/lab/json.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes::cli {
namespace {

struct ScenesOptions {
  bool json = false;
};

void declare_scenes(CLI::App& command, ScenesOptions& options) {
  command.add_flag("--json", options.json, "Print the results as JSON");
}

void list_scenes(const ScenesOptions& options) {
  Json json = Json::array();
  std::string text;
  for (const ScenePointer& scene : builtin_scenes()) {
    json.push_back(
        {{"name", scene->name()}, {"model", scene->model().name}, {"description", scene->origin.description}});
    text += fmt::format("{:<14}{:<8}{}\n", scene->name(), scene->model().name, scene->origin.description);
  }
  print(options.json ? dump(json) : text);
}

}  // namespace

Command scenes_command() {
  return make_command("scenes", "List the built-in scenes", declare_scenes, list_scenes);
}

}  // namespace motes::cli
