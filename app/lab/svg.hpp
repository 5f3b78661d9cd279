#pragma once

#include <string>
#include <string_view>

#include "app/lab/chart.hpp"

namespace motes {

// Safe between tags and inside quoted attributes.
std::string escape_html(std::string_view text);

// An inline <svg> and its legend, styled by the report's style sheet.
std::string chart_to_html(const Chart& chart, std::string_view description);

}  // namespace motes
