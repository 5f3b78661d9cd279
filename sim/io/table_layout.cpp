#include "sim/io/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"

namespace motes {
namespace {

// Commas come late, since they may be decimal.
constexpr std::array delimiters{';', '\t', '|', ',', ' '};

// A row under one delimiter, without any empty cells at its end.
struct RowCells {
  RowCells(std::string_view row, char by) : delimiter(by) {
    split_cells(row, by, cells);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    numbers = static_cast<std::size_t>(
        std::ranges::count_if(cells, [&](std::string_view cell) { return parse_cell(cell, by).has_value(); }));
  }

  // Under the delimiter that makes the most sense of it.
  static RowCells of(std::string_view row) {
    std::optional<RowCells> best;
    for (const char delimiter : delimiters) {
      RowCells next(row, delimiter);
      if (next.numbers >= 2 && next.all_numbers()) return next;
      if (!best || next.numbers > best->numbers) best = std::move(next);
    }
    return *best;
  }

  [[nodiscard]] std::size_t width() const { return cells.size(); }
  [[nodiscard]] bool all_numbers() const { return numbers > 0 && numbers == width(); }

  char delimiter;
  std::vector<std::string_view> cells;
  std::size_t numbers = 0;
};

bool is_commented(const TextRow& row) {
  return is_comment(trim(row.text));
}

// Also without a lead-in such as "Columns: ".
std::string_view uncomment(std::string_view row) {
  if (const std::size_t colon = row.find(": "); colon < row.find_first_of(",;\t|"))
    row.remove_prefix(colon + 2);
  return row.substr(std::min(row.find_first_not_of("#%/ \t"), row.size()));
}

// A row of units, or a rule, which may lie under a header.
bool is_subheading(std::string_view row, char delimiter) {
  if (row.find_first_not_of("-=_+:|,; \t") == std::string_view::npos) return true;
  const RowCells row_cells(row, delimiter);
  return row_cells.numbers == 0 && std::ranges::all_of(row_cells.cells, [](std::string_view cell) {
           return cell.empty() || cell == "-" || is_unit(cell);
         });
}

struct TableHeader {
  char delimiter;
  ColumnNames columns;
};

// A header is a row that names x and y. Of the delimiters, the one that names the most wins.
std::optional<TableHeader> as_header(std::string_view row) {
  std::optional<TableHeader> best;
  if (row.find_first_of("xX0") == std::string_view::npos) return best;
  std::vector<std::string_view> names;
  for (const char delimiter : delimiters) {
    split_cells(row, delimiter, names);
    if (delimiter == ' ') {
      const auto is_prose = [](std::string_view word) {
        return word == "and" || word == "the" || word == "of";
      };
      if (std::ranges::any_of(names, is_prose)) continue;
      // With whitespace as the delimiter, a unit is a word of its own.
      std::erase_if(names, [](std::string_view name) { return name.find_first_of("[(") == 0; });
    }
    ColumnNames columns({names.begin(), names.end()});
    if (columns.has_position() && (!best || columns.known_count() > best->columns.known_count()))
      best = {delimiter, std::move(columns)};
  }
  return best;
}

class LayoutFinder {
 public:
  explicit LayoutFinder(std::span<const TextRow> rows) : rows_(rows) {}

  TableLayout with_columns(ColumnNames columns) {
    const RowCells first = find_data();
    if (first.width() != columns.names().size()) {
      throw AmbiguousColumns(
          fmt::format("{} columns were named, and line {} has {}: {}. Name every column; _ skips one",
                      columns.names().size(), rows_[layout_.first_data].line, first.width(), first_row()),
          first_rows(first));
    }
    layout_.columns = std::move(columns);
    return std::move(layout_);
  }

  TableLayout by_itself() {
    if (find_header()) return std::move(layout_);
    const RowCells first = find_data();
    const bool named = has_unknown_header(first);
    if (first.width() != 3 || named || first.numbers < 2) {
      throw AmbiguousColumns(
          fmt::format("its {} columns are ambiguous, having no header that names x and y. Its first row is {}. "
                      "Name them with --columns, such as id,mass,x,y,z,vx,vy,vz; _ skips one",
                      first.width(), first_row()),
          first_rows(first));
    }
    layout_.columns = ColumnNames::parse("x,y,z");
    layout_.assumptions.emplace_back("with no header, the three columns are taken as x, y, z");
    return std::move(layout_);
  }

 private:
  [[nodiscard]] std::string first_row() const { return quote(trim(rows_[layout_.first_data].text)); }

  [[nodiscard]] std::size_t next_uncommented(std::size_t index) const {
    while (index < rows_.size() && is_commented(rows_[index])) ++index;
    return index;
  }

  [[nodiscard]] AmbiguousColumns::Rows first_rows(const RowCells& first) const {
    AmbiguousColumns::Rows found;
    for (std::size_t i = layout_.first_data; i < rows_.size() && found.size() < 4;
         i = next_uncommented(i + 1)) {
      const RowCells row(rows_[i].text, first.delimiter);
      found.emplace_back(row.cells.begin(), row.cells.end()).resize(first.width());
    }
    return found;
  }

  // Whether the row above the data has a name for each column. A comment must have one that is known.
  [[nodiscard]] bool has_unknown_header(const RowCells& first) const {
    if (layout_.first_data == 0) return false;
    const TextRow& above = rows_[layout_.first_data - 1];
    const RowCells names(is_commented(above) ? uncomment(above.text) : above.text, first.delimiter);
    if (names.width() != first.width() || is_subheading(above.text, first.delimiter)) return false;
    return !is_commented(above) || ColumnNames({names.cells.begin(), names.cells.end()}).known_count() > 0;
  }

  // Takes the header in row `index`, and says whether the rows under it suit it.
  bool take_header(std::size_t index, TableHeader header) {
    std::size_t first = next_uncommented(index + 1);
    while (first < rows_.size() && first < index + 4 && is_subheading(rows_[first].text, header.delimiter))
      first = next_uncommented(first + 1);
    const std::size_t width = header.columns.names().size();
    layout_ = {header.delimiter, std::move(header.columns), true, first, std::nullopt, {}, {}};
    if (first == rows_.size()) return false;
    const RowCells own(rows_[first].text, header.delimiter);
    if (own.numbers >= 2 && own.width() <= width && own.width() + 2 > width) return true;
    // NumPy, for one, lets a header and its data differ in their delimiters.
    const RowCells other = RowCells::of(rows_[first].text);
    if (other.width() != width || !other.all_numbers() || own.numbers >= 2) return false;
    layout_.delimiter = other.delimiter;
    return true;
  }

  // The last row that names x and y and suits the data under it. One that does not is kept for its errors.
  bool find_header() {
    std::optional<std::size_t> chosen;
    bool suits = false;
    for (std::size_t i = 0; i < rows_.size() && !(suits && i >= layout_.first_data); ++i) {
      const bool commented = is_commented(rows_[i]);
      auto header = as_header(commented ? uncomment(rows_[i].text) : rows_[i].text);
      if (!header || (commented && chosen && !is_commented(rows_[*chosen]))) continue;
      const bool mostly_known = 4 * header->columns.known_count() >= 3 * header->columns.names().size();
      const TableLayout before = layout_;
      const bool fits = take_header(i, std::move(*header));
      if (fits || (!suits && (mostly_known || (!commented && layout_.delimiter != ' ')))) {
        chosen = i;
        suits = fits;
      } else {
        layout_ = before;
      }
    }
    if (!chosen) return false;
    for (std::size_t i = *chosen + 1; i < layout_.first_data; ++i) {
      const RowCells units(is_commented(rows_[i]) ? uncomment(rows_[i].text) : rows_[i].text,
                           layout_.delimiter);
      if (units.width() + 1 >= layout_.columns.names().size()) layout_.columns.add_units(units.cells);
    }
    if (next_uncommented(*chosen + 1) < layout_.first_data)
      layout_.notes.emplace_back(
          "the row under the header is taken as units or a rule, and nothing is converted");
    read_preamble(*chosen, layout_.columns.names().size());
    return true;
  }

  // For rows with no header: their usual shape, and the first that is data. Returns that one.
  RowCells find_data() {
    std::map<std::pair<std::size_t, char>, int> shapes;
    for (const TextRow& row : rows_) {
      if (is_commented(row)) continue;
      if (const RowCells cells = RowCells::of(row.text); cells.numbers >= 2)
        ++shapes[{cells.width(), cells.delimiter}];
    }
    refuse_separate_lists();
    if (shapes.empty()) {
      const std::size_t first = next_uncommented(0);
      throw InputError(first == rows_.size()
                           ? "it has no rows"
                           : "it is in no format that Motes reads, and has no rows of numbers. "
                             "Its first row is " +
                                 quote(trim(rows_[first].text)));
    }
    // Of two that are as common, the wider: the other may be a count and a time.
    const auto [width, delimiter] = std::ranges::max_element(shapes, {}, [](const auto& shape) {
                                      return std::pair(shape.second, shape.first);
                                    })->first;
    layout_.delimiter = delimiter;
    for (std::size_t i = next_uncommented(0);; i = next_uncommented(i + 1)) {
      RowCells cells(rows_[i].text, delimiter);
      if (cells.width() != width || cells.numbers == 0) continue;
      layout_.first_data = i;
      read_preamble(i, width);
      return cells;
    }
  }

  void refuse_separate_lists() const {
    const auto alone = [&](std::size_t i) {
      return i < rows_.size() ? parse_number(trim(rows_[i].text)) : std::nullopt;
    };
    if (alone(0) && (alone(1) == 2 || alone(1) == 3) && alone(2) && alone(3)) {
      throw InputError(
          "it looks like NEMO's atos text, which lists all masses, then all positions, then all velocities. "
          "Motes "
          "reads one row per body, as NEMO's snapprint writes it");
    }
  }

  // Above row `end` there may be titles, and a count with a time or a radius. Other numbers would be lost data.
  void read_preamble(std::size_t end, std::size_t width) {
    std::size_t titles = 0;
    int short_rows = 0;
    for (std::size_t i = next_uncommented(0); i < end; i = next_uncommented(i + 1)) {
      const RowCells cells = RowCells::of(rows_[i].text);
      const bool is_short = cells.width() <= 2 && cells.width() < width;
      if (cells.all_numbers() && is_short && ++short_rows <= 3) {
        const double count = parse_cell(cells.cells.front(), cells.delimiter).value();
        if (short_rows == 1 && count >= 0 && count == std::floor(count))
          layout_.promised = {count, rows_[i].line};
        if (layout_.promised) continue;
      }
      if (cells.all_numbers() || (cells.numbers >= 2 && 3 * cells.numbers >= 2 * cells.width())) {
        throw InputError(
            fmt::format("line {}: {} is neither a title, a count, nor a row of the table that follows",
                        rows_[i].line, quote(trim(rows_[i].text))));
      }
      ++titles;
    }
    if (layout_.promised) {
      layout_.notes.push_back(fmt::format("line {} is taken as the count{}", layout_.promised->line,
                                          short_rows > 1 ? ", and the short lines after it are skipped" : ""));
    }
    if (titles > 0) layout_.notes.push_back(fmt::format("rows skipped above the table: {}", titles));
  }

  std::span<const TextRow> rows_;
  TableLayout layout_;
};

}  // namespace

TableLayout find_layout(std::span<const TextRow> rows, std::string_view columns) {
  LayoutFinder finder(rows);
  return columns.empty() ? finder.by_itself() : finder.with_columns(ColumnNames::parse(columns));
}

}  // namespace motes
