#pragma once

#include <span>

#include "app/lab/svg.hpp"

// What the report pages share. All text enters a page through here or through a chart, and is escaped.
namespace motes::html {

using Row = std::vector<std::string>;

inline constexpr std::string_view page_start =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">";

std::string element(std::string_view tag, std::string_view text, std::string_view style = "");
std::string table(const Row& header, const std::vector<Row>& rows, std::string_view style);

// A warning for each message about a file that could not be read.
std::string skipped_files(std::span<const std::string> messages);

// `body` and `meta` are HTML. `meta` comes straight after `page_start`.
std::string page(std::string_view title, std::string_view body, Theme theme, std::string_view meta = "",
                 std::string_view style = "");

}  // namespace motes::html
