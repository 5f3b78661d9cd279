#pragma once

#include <string_view>

#include "sim/core/scene.hpp"

namespace motes {

// Throws InputError, naming the line and the key.
Scene parse_scene(std::string_view name, std::string_view text);

}  // namespace motes
