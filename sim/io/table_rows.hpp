#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The first rows of a table, as they are examined before its layout is known.
namespace motes {

// In the order in which they are tried. The comma comes late, because it may be a decimal mark.
inline constexpr std::array table_delimiters{';', '\t', '|', ',', ' '};

struct TextRow {
  std::string text;
  std::size_t line = 0;
  bool commented = false;

  TextRow(std::string_view row, std::size_t line_number);

  // The text without any comment marker, and then without a lead-in such as "Columns: ".
  [[nodiscard]] std::string_view content() const;
};

// A row split at one delimiter, without any empty cells at its end. It holds views of the row.
struct RowCells {
  RowCells(std::string_view text, char by);

  // Split at the delimiter that gives the most numbers.
  static RowCells of(std::string_view text);

  [[nodiscard]] std::size_t width() const { return cells.size(); }
  [[nodiscard]] bool all_numbers() const { return numbers > 0 && numbers == width(); }
  [[nodiscard]] bool is_number(std::size_t column) const;
  [[nodiscard]] bool is_integer(std::size_t column) const;  // digits only, with an optional minus sign

  // Whether it starts with a quoted cell but also has unquoted ones, as R's rows do.
  [[nodiscard]] bool starts_with_quoted_label() const;

  std::string_view row;
  char delimiter;
  std::vector<std::string_view> cells;
  std::size_t numbers = 0;  // including missing values such as NA
};

// #rrggbb or #rrggbbaa.
bool is_hex_colour(std::string_view cell);

// The index of the first row from `index` on that is not a comment, or the number of rows.
std::size_t next_uncommented(std::span<const TextRow> rows, std::size_t index);

// The first few rows from `first` on that are not comments.
std::vector<RowCells> data_rows(std::span<const TextRow> rows, std::size_t first, char delimiter);

}  // namespace motes
