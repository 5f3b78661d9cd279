#pragma once

#include <optional>
#include <span>

#include "sim/io/columns.hpp"
#include "sim/io/table_rows.hpp"

// Recognising a table's header, and lining it up with the rows under it.
namespace motes {

struct TableHeader {
  char delimiter;
  ColumnNames columns;
};

// A header is a row that names x and y. It is split at the delimiter that gives the most known names.
std::optional<TableHeader> as_header(std::string_view row);

// A row of units or a horizontal rule, which may follow a header.
bool is_subheading(std::string_view row, char delimiter);

// Tabs that pad a table to line it up on screen look like empty cells. If the rows from `first_data` on
// match the header only when the padding is ignored, changes the header to do so.
void ignore_tab_padding(TableHeader& header, std::span<const TextRow> rows, std::size_t first_data);

enum class Evidence : std::uint8_t { none, weak, likely, certain };

// R and pandas write no name above the row names, so the header is one cell short. But a short header may
// just as well lack its last name, so the first column has to look like row names.
Evidence evidence_of_row_names(const TableHeader& header, std::string_view header_row,
                               std::span<const RowCells> data);

// Whether the first of `data` is a row of column numbers, such as the 0,1,2 that pandas writes for an array.
Evidence evidence_of_numbered_header(std::span<const RowCells> data);

}  // namespace motes
