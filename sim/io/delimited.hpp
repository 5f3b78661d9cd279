#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/body_table.hpp"
#include "sim/io/input.hpp"

// Lines, cells and numbers of delimited text, as spreadsheets and programs write it.
namespace motes {

// Removes any byte order mark. Text that starts with a UTF-16 mark is converted.
std::string to_utf8(std::string_view bytes);

// Views of the lines that are not empty.
std::vector<std::string_view> trimmed_lines(std::string_view text);

class RowReader {
 public:
  static constexpr std::size_t longest_row = Input::window;

  // Reads from the input's current offset. Throws InputError for binary data.
  explicit RowReader(Input& input, std::size_t first_line = 1);

  // Moves to the next row, which ends at LF, CRLF or CR outside a quoted cell. False at the end.
  bool next();

  [[nodiscard]] std::string_view row() const { return row_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] double share_read() const;

 private:
  void refill();
  std::size_t end_of_row();

  Input* input_;
  std::optional<std::endian> utf16_;
  std::string text_;
  std::string_view rest_;
  std::string_view row_;
  std::size_t line_ = 0;
  std::size_t next_line_;
};

// Strips padding and quotes from the cells. The delimiter ' ' means any run of spaces and tabs.
void split_cells(std::string_view row, char delimiter, std::vector<std::string_view>& cells);

// Also accepts Fortran exponents, the Unicode minus sign, and a decimal comma unless the delimiter is a comma.
std::optional<double> parse_cell(std::string_view cell, char delimiter);

// How pandas, R, Excel and others write a value that they do not have: an empty cell, NA, #N/A and so on.
bool is_missing_value(std::string_view cell);

// A position, velocity or mass. Under NonFinite::keep, a missing or non-finite value gives NaN. Anything else
// that is not a finite number throws an InputError, to which the caller adds the line.
double parse_value(std::string_view cell, std::string_view column, char delimiter, NonFinite non_finite);

// A spreadsheet error such as #N/A in the first column is bad data, not a comment.
bool is_comment(std::string_view trimmed_row);

}  // namespace motes
