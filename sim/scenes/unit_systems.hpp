#pragma once

#include <optional>

#include "sim/io/header_units.hpp"
#include "sim/models/gravity/unit_systems.hpp"

namespace motes {

// G in the units that a table's header names. Nothing unless all three are recognised.
std::optional<double> gravitational_constant_in(const HeaderUnits& units);

}  // namespace motes
