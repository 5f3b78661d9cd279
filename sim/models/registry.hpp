#pragma once

#include <span>
#include <string_view>

#include "sim/core/model.hpp"

namespace motes {

std::span<const Model* const> all_models();

// Throws InputError, listing the valid names.
const Model& find_model(std::string_view name);

}  // namespace motes
