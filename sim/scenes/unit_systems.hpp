#pragma once

#include <optional>

#include "sim/io/header_units.hpp"
#include "sim/models/gravity/unit_systems.hpp"

namespace motes {

// "G=VALUE" for a system's name. Throws InputError, listing the valid names.
std::string setting_for_units(std::string_view name);

// G in the units that a table's header names. Nothing unless all three are recognised.
std::optional<double> gravitational_constant_in(const HeaderUnits& units);

}  // namespace motes
