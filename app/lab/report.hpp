#pragma once

#include <span>
#include <string>

#include "app/lab/sweep_result.hpp"

namespace motes {

// A self-contained page: it needs no other file, no script and no network.
std::string sweeps_to_html(std::span<const LabelledSweep> sweeps);

// Whether `text` is a page that `sweeps_to_html` made, starting with the sweep in the file called `name`.
bool is_report_of(std::string_view text, std::string_view name);

}  // namespace motes
