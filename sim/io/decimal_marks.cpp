#include "sim/io/decimal_marks.hpp"

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes {

void DecimalMarks::Use::note_grouped(std::string_view cell, std::size_t at_line) {
  may_group = true;
  example = cell;
  line = at_line;
}

void DecimalMarks::finish(std::span<const RowCells> sample, const TableLayout& layout, BodyTable& table) const {
  const char delimiter = layout.delimiter;
  const char mark = usual();
  const Use& use = mark == '.' ? point_ : comma_;
  if (!use.may_group || use.decimal) return;
  bool has_integers = false;  // which a fixed three decimal places would not leave
  for (const RowCells& row : sample) {
    for (std::size_t column = 0; column < row.width(); ++column) {
      const std::string_view cell = row.cells[column];
      if (row.is_number(column) && cell.find(mark) != std::string_view::npos && !may_be_grouped(cell, mark))
        return;
      const bool is_value = layout.columns.is_used(column) && layout.columns[Quantity::id] != column;
      has_integers = has_integers || (is_value && row.is_integer(column));
    }
  }
  std::string decimal = use.example;
  std::string grouped = use.example;
  decimal[decimal.size() - 4] = '.';
  grouped.erase(grouped.size() - 4, 1);
  const std::string doubt = fmt::format(
      "line {}: {} is ambiguous: it is {} if the {} is a decimal mark, and {} if it is a thousands separator",
      use.line, quote(use.example), decimal, mark == '.' ? "point" : "comma", grouped);
  // Spreadsheets use semicolons in the countries that write decimal commas.
  if (mark == ',' && (delimiter != ';' || has_integers))
    throw InputError(doubt + ". Save the table with decimal points and without thousands separators");
  if (delimiter == ';' || (delimiter == '\t' && has_integers))
    table.assume(doubt + "; it is read as " + decimal);
}

}  // namespace motes
