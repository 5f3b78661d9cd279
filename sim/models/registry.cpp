#include "sim/models/registry.hpp"

#include <algorithm>
#include <array>

#include "sim/core/text.hpp"

#include "models.hpp"  // made by Models.cmake

namespace motes {

std::span<const Model* const> all_models() {
  return models;
}

const Model& find_model(std::string_view name) {
  std::array<std::string_view, models.size()> names;
  std::ranges::transform(models, names.begin(), &Model::name);
  return *models.at(find_name("model", name, names));
}

}  // namespace motes
