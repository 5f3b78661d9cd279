#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/io/body_table.hpp"
#include "sim/io/table_layout.hpp"

namespace motes {

// In 1,234 or 1.234 the mark may be a thousands separator. Only the table's other numbers can show that it is
// not.
class DecimalMarks {
 public:
  [[nodiscard]] char usual() const { return comma_.seen() && !point_.seen() ? ',' : '.'; }

  // Call it for every number. Returns false once the file contradicts itself, as with 1,234 and 2.5.
  bool accept(std::string_view cell, char mark, std::size_t line) {
    Use& use = mark == '.' ? point_ : comma_;
    if (!use.decimal || !use.may_group) {
      if (!may_be_grouped(cell, mark)) {
        use.decimal = use.decimal || cell.find(mark) != std::string_view::npos;
      } else if (!use.may_group) {
        use.note_grouped(cell, line);
      }
    }
    return !(point_.may_group && comma_.seen()) && !(comma_.may_group && point_.seen());
  }

  // Call it after the last row. If no number settled the matter, throws InputError or adds a warning.
  // `sample` is some of the rows, whose unused columns may also settle it.
  void finish(std::span<const RowCells> sample, const TableLayout& layout, BodyTable& table) const;

 private:
  struct Use {
    bool decimal = false;    // a number has this mark where it can only be a decimal mark
    bool may_group = false;  // a number has it where it could be either
    std::string example;     // the first of those
    std::size_t line = 0;

    [[nodiscard]] bool seen() const { return decimal || may_group; }
    void note_grouped(std::string_view cell, std::size_t at_line);
  };

  // One to three digits that do not start with 0, then the mark, then three digits.
  static bool may_be_grouped(std::string_view cell, char mark) {
    if (cell.size() < 5 || cell.size() > 8 || cell[cell.size() - 4] != mark) return false;
    if (cell.front() == '-' || cell.front() == '+') cell.remove_prefix(1);
    return cell.size() >= 5 && cell.size() <= 7 && cell.front() != '0' &&
           cell.find_first_of("eEdD") == std::string_view::npos;
  }

  Use point_;
  Use comma_;
};

}  // namespace motes
