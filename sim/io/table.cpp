#include "sim/io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/io/delimited.hpp"

namespace motes {
namespace {

enum Quantity : std::uint8_t { x, y, z, vx, vy, vz, mass, id, quantity_count };

constexpr std::array<std::string_view, quantity_count> quantity_names{"x",  "y",  "z",    "vx",
                                                                      "vy", "vz", "mass", "id"};

// Lower case, without separators or a unit in brackets: "Pos_X [m]" gives "posx".
std::string simplify(std::string_view name) {
  std::string simple;
  for (const char c : lower_case(name.substr(0, name.find_first_of("[(", 1)))) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) simple += c;
  }
  return simple;
}

std::optional<Quantity> quantity_named(std::string_view name) {
  const std::string simple = simplify(name);
  if (simple == "m" || simple == "mass" || simple == "masses") return mass;
  if (simple == "id") return id;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string letter(1, static_cast<char>('x' + axis));
    const auto is = [&](std::initializer_list<std::string> stems) {
      return std::ranges::any_of(stems, [&](const std::string& stem) {
        return simple == stem + letter || simple == letter + stem ||
               (stem.size() > 5 && simple == stem + std::to_string(axis));
      });
    };
    if (is({"", "r", "pos", "position", "points", "coord"})) return static_cast<Quantity>(x + axis);
    if (is({"v", "vel", "velocity"})) return static_cast<Quantity>(vx + axis);
  }
  return std::nullopt;
}

// A spreadsheet's error in the first column is damaged data, however like a comment it looks.
bool is_comment(std::string_view row) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  if (row.starts_with('#'))
    return std::ranges::none_of(errors, [&](const char* error) { return row.starts_with(error); });
  return row.starts_with('%') || row.starts_with("//");
}

std::string_view uncomment(std::string_view row) {
  return row.substr(std::min(row.find_first_not_of("#%/ "), row.size()));
}

struct Header {
  char delimiter = ',';
  std::vector<std::string_view> names;
  std::array<std::optional<std::size_t>, quantity_count> columns;
  std::optional<Quantity> repeated;
};

// A header is a row that names x and y.
std::optional<Header> as_header(std::string_view row) {
  for (const char delimiter : {',', ';', '\t', '|', ' '}) {
    Header header;
    header.delimiter = delimiter;
    split_cells(row, delimiter, header.names);
    // Between blanks, a unit is a word of its own.
    if (delimiter == ' ')
      std::erase_if(header.names, [](std::string_view name) { return name.find_first_of("[(") == 0; });
    for (std::size_t column = 0; column < header.names.size(); ++column) {
      const auto quantity = quantity_named(header.names[column]);
      if (quantity && std::exchange(header.columns.at(*quantity), column)) header.repeated = quantity;
    }
    if (header.columns[x] && header.columns[y]) return header;
  }
  return std::nullopt;
}

bool is_all_numbers(std::string_view row) {
  return row.find_first_not_of("0123456789+-.,;eEdD\t ") == std::string_view::npos &&
         row.find_first_of("0123456789") != std::string_view::npos &&
         row.find_first_of(",;\t ") != std::string_view::npos;
}

// Leaves the reader on the header. One in a comment counts only if the data follows with no other between.
Header find_header(RowReader& reader) {
  std::optional<std::pair<Header, RowReader>> commented;
  std::string_view first_row;
  for (int rows = 0; rows < 1000 && reader.next(); ++rows) {
    const std::string_view row = trim(reader.row());
    if (is_comment(row)) {
      if (auto header = as_header(uncomment(row))) commented.emplace(std::move(*header), reader);
    } else if (auto header = as_header(reader.row())) {
      return std::move(*header);
    } else if (!row.empty()) {
      if (first_row.empty()) first_row = row;
      if (commented || is_all_numbers(row)) break;
    }
  }
  if (commented) {
    reader = commented->second;
    return commented->first;
  }
  if (first_row.empty()) throw InputError("it has no rows");
  throw InputError(
      fmt::format("it has no header that names the columns x and y; its first row is {}. Add a line such as "
                  "x,y,z,vx,vy,vz,mass above the data",
                  quote(first_row)));
}

class TableParser {
 public:
  explicit TableParser(std::string_view text) : reader_(text), header_(find_header(reader_)) {}

  BodyTable parse() {
    check_header();
    int commented_rows = 0;
    while (reader_.next()) {
      const std::string_view row = trim(reader_.row());
      if (row.empty()) continue;
      split_cells(reader_.row(), header_.delimiter, cells_);
      if (is_comment(row)) {
        commented_rows += cells_.size() == header_.names.size() && parse_number(cells_.back()) ? 1 : 0;
        continue;
      }
      if (std::ranges::all_of(cells_, &std::string_view::empty) || cells_ == header_.names) continue;
      read_row();
    }
    if (table_.bodies.empty()) throw InputError("it has a header and no bodies");
    if (commented_rows > 0)
      table_.notes.push_back(fmt::format("rows passed over as comments: {}", commented_rows));
    if (table_.ids.size() != table_.bodies.size()) {
      if (header_.columns[id])
        table_.notes.emplace_back("its ids are not all whole numbers, so rows are numbered from 0");
      table_.ids.clear();
    }
    return std::move(table_);
  }

 private:
  struct Mark {
    bool seen = false;
    bool may_group = false;
  };

  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(fmt::format("line {}: {}", reader_.line(), problem));
  }

  void check_header() {
    if (header_.repeated) fail(fmt::format("two columns both mean {}", quantity_names.at(*header_.repeated)));
    std::vector<std::string_view> zero;
    for (const Quantity quantity : {z, vx, vy, vz}) {
      if (!header_.columns.at(quantity)) zero.push_back(quantity_names.at(quantity));
    }
    if (!zero.empty()) table_.notes.push_back("taken as 0, having no column: " + join(zero));
    if (!header_.columns[mass]) table_.notes.emplace_back("every mass is taken as 1, having no column");
    std::string unused;
    for (const std::string_view name : header_.names) {
      if (!name.empty() && !quantity_named(name)) unused += (unused.empty() ? "" : ", ") + quote(name);
    }
    if (!unused.empty()) table_.notes.push_back("columns not used: " + unused);
  }

  void read_row() {
    const auto named = std::ranges::find_if(header_.names.rbegin(), header_.names.rend(),
                                            [](std::string_view name) { return !name.empty(); });
    const auto needed = static_cast<std::size_t>(header_.names.rend() - named);
    while (cells_.size() > header_.names.size() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() < needed || cells_.size() > header_.names.size()) {
      fail(fmt::format("the header has {} cells, and this row {}", needed, cells_.size()));
    }
    const Body body{{number(x), number(y), number(z)}, {number(vx), number(vy), number(vz)}, number(mass, 1)};
    if (body.mass < 0) fail(fmt::format("the mass {} is negative", body.mass));
    table_.bodies.push_back(body);
    if (const auto column = header_.columns[id]) {
      const std::string_view cell = cells_[*column];
      std::int64_t value = 0;
      const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
      if (error == std::errc() && end == cell.data() + cell.size()) table_.ids.push_back(value);
    }
  }

  double number(Quantity quantity, double otherwise = 0) {
    const auto column = header_.columns.at(quantity);
    if (!column) return otherwise;
    const std::string_view cell = cells_[*column];
    auto value = parse_number(cell);
    if (!value) value = parse_number(respell(cell));
    const auto refuse = [&](std::string_view problem) {
      fail(fmt::format("{} in column {} {}", quote(cell), quote(header_.names[*column]), problem));
    };
    if (!value || !std::isfinite(*value)) refuse("is not a finite number");
    if (header_.delimiter != ',' && contradicts_earlier_marks(cell)) {
      refuse("mixes decimal commas with points; remove any thousands separators");
    }
    return value.value_or(0);
  }

  // In 1,234 or 1.234 the mark may group thousands, which is likely if the file also uses the other one.
  bool contradicts_earlier_marks(std::string_view cell) {
    const std::size_t at = cell.find_first_of(".,");
    if (at == std::string_view::npos) return false;
    Mark& mark = cell[at] == '.' ? point_ : comma_;
    const std::size_t first = cell.find_first_not_of("+-");
    mark.seen = true;
    mark.may_group =
        mark.may_group || (cell.size() - at == 4 && at > first && at - first <= 3 && cell[first] != '0');
    return (point_.may_group && comma_.seen) || (comma_.may_group && point_.seen);
  }

  // Fortran's exponents, a typographic minus, no-break spaces, and decimal commas where commas part no cells.
  [[nodiscard]] std::string respell(std::string_view cell) const {
    std::string plain(cell);
    if (plain.starts_with("\u2212")) plain.replace(0, 3, "-");
    while (plain.starts_with("\u00a0")) plain.erase(0, 2);
    while (plain.ends_with("\u00a0")) plain.resize(plain.size() - 2);
    for (char& c : plain) {
      if (c == 'D' || c == 'd') c = 'e';
      if (c == ',' && header_.delimiter != ',') c = '.';
    }
    return plain;
  }

  RowReader reader_;
  Header header_;
  std::vector<std::string_view> cells_;
  BodyTable table_;
  Mark point_;
  Mark comma_;
};

}  // namespace

BodyTable parse_table(std::string text) {
  return TableParser(to_utf8(std::move(text))).parse();
}

std::string format_rows(std::int64_t first, std::span<const Body> bodies, std::span<const std::int64_t> ids) {
  std::string text;
  for (const Body& body : bodies) {
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{},{}\n",
                   ids.empty() ? first : ids[static_cast<std::size_t>(first)], body.position.x, body.position.y,
                   body.position.z, body.velocity.x, body.velocity.y, body.velocity.z, body.mass);
    ++first;
  }
  return text;
}

}  // namespace motes
