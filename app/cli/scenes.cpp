#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/lab/json.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes::cli {

void list_scenes(const Options& options) {
  Json json = Json::array();
  std::string text;
  for (const ScenePointer& scene : builtin_scenes()) {
    json.push_back(
        {{"name", scene->name()}, {"model", scene->model().name}, {"description", scene->origin.description}});
    text += fmt::format("{:<14}{:<8}{}\n", scene->name(), scene->model().name, scene->origin.description);
  }
  print(options.json ? dump(json) : text);
}

}  // namespace motes::cli
