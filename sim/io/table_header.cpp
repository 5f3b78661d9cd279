#include "sim/io/table_header.hpp"

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"

namespace motes {
namespace {

// With whitespace as the delimiter, a unit in brackets is a word of its own, and is joined to its name.
std::vector<std::string> names_from_words(std::span<const std::string_view> words) {
  std::vector<std::string> names;
  for (const std::string_view word : words) {
    if (word == "and" || word == "the" || word == "of") return {};  // a sentence
    if (word.find_first_of("[(") != 0) {
      names.emplace_back(word);
    } else if (!names.empty()) {
      names.back().append(" ").append(word);
    }
  }
  return names;
}

}  // namespace

std::optional<TableHeader> as_header(std::string_view row) {
  std::optional<TableHeader> best;
  if (row.find_first_of("xXpPcC") == std::string_view::npos) return best;  // x, pos or coord
  std::vector<std::string_view> cells;
  for (const char delimiter : table_delimiters) {
    split_cells(row, delimiter, cells);
    ColumnNames columns(delimiter == ' ' ? names_from_words(cells)
                                         : std::vector<std::string>(cells.begin(), cells.end()));
    if (columns.has_position() && (!best || columns.known_count() > best->columns.known_count()))
      best = {delimiter, std::move(columns)};
  }
  return best;
}

bool is_subheading(std::string_view row, char delimiter) {
  if (row.find_first_not_of("-=_+:|,; \t") == std::string_view::npos) return true;
  const RowCells row_cells(row, delimiter);
  return row_cells.numbers == 0 && std::ranges::all_of(row_cells.cells, [](std::string_view cell) {
           return cell.empty() || cell == "-" || is_unit(cell);
         });
}

void ignore_tab_padding(TableHeader& header, std::span<const TextRow> rows, std::size_t first_data) {
  if (header.delimiter != '\t') return;
  std::vector<std::string> names = header.columns.names();
  while (names.back().empty()) names.pop_back();
  const auto lines_up = [&](const RowCells& row) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (header.columns.is_used(column) && (column >= row.width() || row.cells[column].empty())) return false;
    }
    return row.width() <= header.columns.names().size() &&
           std::ranges::count(row.row, '\t') + 1 >= std::ssize(names);
  };
  const std::vector<RowCells> by_tabs = data_rows(rows, first_data, '\t');
  if (std::ranges::all_of(by_tabs, lines_up)) return;
  std::erase(names, "");
  const auto is_full = [&](const RowCells& row) {
    return row.width() == names.size() && std::ranges::none_of(row.cells, &std::string_view::empty);
  };
  for (const char delimiter : {'\t', ' '}) {
    if (!std::ranges::all_of(data_rows(rows, first_data, delimiter), is_full)) continue;
    header = {delimiter, ColumnNames(names)};
    return;
  }
}

Evidence evidence_of_row_names(const TableHeader& header, std::string_view header_row,
                               std::span<const RowCells> data) {
  const auto all = [&](const auto& test) { return std::ranges::all_of(data, test); };
  const auto is_one_wider = [&](const RowCells& row) {
    return row.width() == header.columns.names().size() + 1 && !is_comment(row.cells.back());
  };
  if (data.empty() || !all(is_one_wider)) return Evidence::none;
  if (all([](const RowCells& row) { return row.starts_with_quoted_label() && row.is_integer(0); }))
    return Evidence::certain;
  const bool first_is_numeric = header.columns.is_used(0) && header.columns[Quantity::id] != 0;
  if (all([&](const RowCells& row) { return !row.is_number(0) && (first_is_numeric || !row.is_number(1)); }))
    return Evidence::likely;

  // Unquoted row numbers could also be coordinates on a lattice.
  const std::size_t start = data.front().cells.front() == "0" ? 0 : 1;
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (data[i].cells.front() != std::to_string(start + i)) return Evidence::none;
  }
  const bool indented = header_row.starts_with(' ') && !data.front().row.starts_with(' ');
  const bool precede_decimals =
      data.size() > 1 && first_is_numeric && !all([](const RowCells& row) { return row.is_integer(1); });
  return indented || precede_decimals ? Evidence::likely : Evidence::none;
}

Evidence evidence_of_numbered_header(std::span<const RowCells> data) {
  if (data.size() < 2) return Evidence::none;
  const RowCells& first = data.front();
  const std::span<const RowCells> rest = data.subspan(1);
  std::vector<std::string_view> numbers;
  bool name_above_number = false;  // such as the empty cell above pandas' index
  bool above_decimals = false;     // pandas writes every float with a point or an exponent
  for (std::size_t column = 0; column < first.width(); ++column) {
    if (!first.is_number(column)) {
      name_above_number = name_above_number || rest.front().is_number(column);
      continue;
    }
    numbers.push_back(first.cells[column]);
    above_decimals = above_decimals ||
                     std::ranges::none_of(rest, [&](const RowCells& row) { return row.is_integer(column); });
  }
  if (numbers.size() < 2) return Evidence::none;
  const std::size_t start = numbers.front() == "0" ? 0 : 1;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != std::to_string(start + i)) return Evidence::none;
  }
  // R quotes its column names, and not its numbers.
  const auto is_all_quoted = [](const RowCells& row) {
    return trim(row.row).starts_with('"') && !row.starts_with_quoted_label();
  };
  if (is_all_quoted(first) && !is_all_quoted(rest.front())) return Evidence::certain;
  if (start == 1) return numbers.size() > 3 ? Evidence::weak : Evidence::none;
  if (first.cells.front().empty() && name_above_number) return Evidence::certain;
  return above_decimals || name_above_number ? Evidence::likely : Evidence::weak;
}

}  // namespace motes
