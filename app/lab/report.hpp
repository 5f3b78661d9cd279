#pragma once

#include <span>
#include <string>

#include "app/lab/sweep_result.hpp"

namespace motes {

// One page that needs no other file, no script and no network.
std::string sweeps_to_html(std::span<const LabelledSweep> sweeps);

}  // namespace motes
