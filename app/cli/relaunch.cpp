#include "app/cli/relaunch.hpp"

#include <fmt/format.h>

namespace motes::cli {

std::vector<std::string> relaunch_words(const Setup& setup, const Documents::Document* document) {
  std::vector<std::string> words{"motes"};
  const auto add = [&](std::string_view option, const auto& value) {
    words.push_back(fmt::format("--{}={}", option, value));
  };
  add("backend", "gpu");
  add("device", setup.path.device);
  add("transfer", name_of(setup.path.transfer));
  const Scene& scene = *setup.scene;
  if (scene.built_in) {
    add("scene", scene.name);
  } else if (document != nullptr && document->opened.scene->original() == scene.original()) {
    words.push_back(std::filesystem::absolute(document->path).string());
    if (!document->options.columns.empty()) add("columns", document->options.columns);
  } else {
    return words;
  }
  add("model", setup.model().name);
  add("precision", name_of(setup.precision));
  if (scene.start && !setup.resumes()) return words;  // the command line takes a snapshot only as it is
  add("seed", setup.seed);
  if (!scene.has_fixed_count()) add("particles", setup.count);
  for (const ParameterSpec& spec : setup.parameters.specs())
    add("set", fmt::format("{}={}", spec.name, setup.parameters.text_of(spec.name)));
  return words;
}

}  // namespace motes::cli
