#pragma once

#include <array>
#include <string>
#include <string_view>
#include <variant>

#include "app/lab/chart.hpp"

namespace motes {

enum class Theme : std::uint8_t { dark, light };
inline constexpr std::array<std::string_view, 2> theme_names{"dark", "light"};

// Safe between tags and inside quoted attributes, in XML too.
std::string escape_html(std::string_view text);

// In the units of its text, which is 14 high.
struct ChartSize {
  double width = 960;
  double height = 520;
};

// An inline <svg> and its legend, styled by the report's style sheet.
std::string chart_to_html(const Chart& chart, std::string_view description, Theme theme, ChartSize size = {});

// An inline <svg> of half the width, without a legend.
std::string bars_to_html(const BarChart& chart, std::string_view description, Theme theme);

// One machine's chart.
struct ChartPanel {
  std::string heading;
  std::variant<Chart, BarChart> chart;
  std::vector<std::string> warnings = {};
};

// The contents of one exported image.
struct ChartSheet {
  std::string name;  // for --chart
  std::string title;
  std::vector<ChartPanel> panels = {};
  std::string caption = {};
};

// A standalone file, with its background, titles and legends.
std::string sheet_to_svg(const ChartSheet& sheet, Theme theme);

}  // namespace motes
