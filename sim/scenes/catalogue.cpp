#include "sim/scenes/catalogue.hpp"

#include <utility>

#include <fmt/format.h>

#include "embedded/scenes.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/io/scene_toml.hpp"
#include "sim/models/registry.hpp"

namespace motes {

std::vector<ScenePointer> builtin_scenes() {
  std::vector<ScenePointer> scenes;
  for (const EmbeddedFile& file : embedded::scenes()) {
    scenes.push_back(
        std::make_shared<Scene>(parse_scene(file.name.substr(0, file.name.find('.')), file.bytes)));
  }
  return scenes;
}

ScenePointer find_scene(std::span<const ScenePointer> scenes, std::string_view name) {
  std::vector<std::string_view> names;
  for (const ScenePointer& scene : scenes) names.emplace_back(scene->name);
  return scenes[find_name("scene", name, names)];
}

void change_model(Scene& scene, const Model& model) {
  if (scene.model->family != model.family) {
    std::vector<std::string_view> able;
    for (const Model* other : all_models()) {
      if (other->family == scene.model->family) able.push_back(other->name);
    }
    throw InputError(fmt::format("the model {} cannot run {}; the ones that can are: {}", model.name,
                                 quote(scene.name), join(able)));
  }
  const Parameters before = std::exchange(scene.parameters, Parameters(model.parameters));
  scene.model = &model;
  for (const ParameterSpec& spec : model.parameters) {
    if (before.has(spec.name)) scene.parameters.set(spec.name, before.text_of(spec.name));
  }
}

ScenePointer with_model(const ScenePointer& scene, const Model& model) {
  if (scene->model == &model) return scene;
  auto changed = std::make_shared<Scene>(*scene);
  change_model(*changed, model);
  return changed;
}

Setup make_setup(const ScenePointer& scene, std::int64_t count, const Path& path) {
  return {.scene = scene,
          .parameters = scene->parameters,
          .count = scene->has_fixed_count() ? std::ssize(scene->bodies) : count,
          .path = path};
}

}  // namespace motes
