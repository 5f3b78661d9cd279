#include "sim/io/table_rows.hpp"

#include <algorithm>
#include <optional>

#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"

namespace motes {

TextRow::TextRow(std::string_view row, std::size_t line_number)
    : text(row), line(line_number), commented(is_comment(trim(row))) {
  if (!commented) return;
  // #ff0000 starts a row of data, but #100000 may be a number that was commented out.
  const std::string_view start = trim(row).substr(0, trim(row).find_first_of(",;|\t "));
  if (is_hex_colour(start) && (start[1] == '0' || !parse_number(start.substr(1))))
    commented = RowCells::of(row).numbers < 2;
}

std::string_view TextRow::content() const {
  std::string_view row = text;
  if (!commented) return row;
  if (const std::size_t colon = row.find(": "); colon < row.find_first_of(",;\t|"))
    row.remove_prefix(colon + 2);
  return row.substr(std::min(row.find_first_not_of("#%/ \t"), row.size()));
}

RowCells::RowCells(std::string_view text, char by) : row(text), delimiter(by) {
  split_cells(text, by, cells);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  for (std::size_t column = 0; column < width(); ++column) numbers += is_number(column) ? 1 : 0;
}

RowCells RowCells::of(std::string_view text) {
  std::optional<RowCells> best;
  for (const char delimiter : table_delimiters) {
    RowCells next(text, delimiter);
    if (next.numbers >= 2 && next.all_numbers()) return next;
    if (!best || next.numbers > best->numbers) best = std::move(next);
  }
  return *best;
}

bool RowCells::is_number(std::size_t column) const {
  if (column >= width()) return false;
  const std::string_view cell = cells[column];
  // Dashes and asterisks also decorate titles, and a lone "None" may be one.
  const bool may_be_missing = width() > 1 && cell.find_first_not_of("-*") != std::string_view::npos;
  return parse_cell(cell, delimiter) || (may_be_missing && is_missing_value(cell));
}

bool RowCells::is_integer(std::size_t column) const {
  return is_number(column) && cells[column].find_first_not_of("-0123456789") == std::string_view::npos;
}

bool RowCells::starts_with_quoted_label() const {
  return trim(row).starts_with('"') && static_cast<std::size_t>(std::ranges::count(row, '"')) < 2 * width();
}

bool is_hex_colour(std::string_view cell) {
  return (cell.size() == 7 || cell.size() == 9) && cell.front() == '#' &&
         cell.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string_view::npos;
}

std::size_t next_uncommented(std::span<const TextRow> rows, std::size_t index) {
  while (index < rows.size() && rows[index].commented) ++index;
  return index;
}

std::vector<RowCells> data_rows(std::span<const TextRow> rows, std::size_t first, char delimiter) {
  std::vector<RowCells> found;
  for (std::size_t i = first; i < std::min(rows.size(), first + 200) && found.size() < 20; ++i) {
    if (!rows[i].commented) found.emplace_back(rows[i].text, delimiter);
  }
  return found;
}

}  // namespace motes
