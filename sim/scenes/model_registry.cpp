#include "sim/scenes/model_registry.hpp"

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/models/field/params.hpp"
#include "sim/models/fluid/params.hpp"
#include "sim/models/fmm/params.hpp"
#include "sim/models/grains/params.hpp"
#include "sim/models/nbody/params.hpp"
#include "sim/models/tree/params.hpp"

namespace motes {

ModelPointer ModelRegistry::add(Model model) {
  auto added = std::make_shared<const Model>(std::move(model));
  const auto same_name = std::ranges::find(models_, added->name, &Model::name);
  return same_name == models_.end() ? models_.emplace_back(added) : *same_name = added;
}

std::vector<ModelPointer> ModelRegistry::family(std::string_view name) const {
  std::vector<ModelPointer> members = models_;
  std::erase_if(members, [&](const ModelPointer& model) { return model->family != name; });
  return members;
}

const ModelPointer& ModelRegistry::find(std::string_view name) const {
  return models_.at(find_name("model", name, names_of(models_, &Model::name)));
}

const ModelRegistry& builtin_models() {
  static const ModelRegistry registry = [] {
    ModelRegistry models;
    for (const auto make : {field::make_model, nbody::make_model, tree::make_model, fmm::make_model,
                            grains::make_model, fluid::make_model})
      models.add(make());
    return models;
  }();
  return registry;
}

}  // namespace motes
