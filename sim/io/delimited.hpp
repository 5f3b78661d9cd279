#pragma once

#include <string>
#include <string_view>
#include <vector>

// Lines and cells of delimited text, as spreadsheets and programs write it.
namespace motes {

// Drops a byte-order mark, and converts from UTF-16. Throws InputError for binary data.
std::string to_utf8(std::string bytes);

class RowReader {
 public:
  explicit RowReader(std::string_view text) : rest_(text) {}

  // Moves to the next row, which ends at LF, CRLF or CR outside a quoted cell. False at the end.
  bool next();

  [[nodiscard]] std::string_view row() const { return row_; }
  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  std::string_view rest_;
  std::string_view row_;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
};

// Cells come without their padding and quotes. A space as the delimiter stands for any run of blanks.
void split_cells(std::string_view row, char delimiter, std::vector<std::string_view>& cells);

}  // namespace motes
