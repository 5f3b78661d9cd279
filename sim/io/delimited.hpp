#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/input.hpp"

// Lines, cells and numbers of delimited text, as spreadsheets and programs write it.
namespace motes {

// Without a byte-order mark, and converted from UTF-16.
std::string to_utf8(std::string_view bytes);

class RowReader {
 public:
  static constexpr std::size_t longest_row = Input::window;

  // From the input's offset on. Throws InputError for binary data.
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

// Cells come without their padding and quotes. A space as the delimiter stands for any run of blanks.
void split_cells(std::string_view row, char delimiter, std::vector<std::string_view>& cells);

// Takes Fortran's exponents, a typographic minus, and decimal commas where commas part no cells.
std::optional<double> parse_cell(std::string_view cell, char delimiter);

// A spreadsheet's error in the first column is damaged data, however like a comment it looks.
bool is_comment(std::string_view trimmed_row);

}  // namespace motes
