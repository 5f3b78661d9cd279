#include "sim/io/table.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"

namespace motes {
namespace {

// The sample from which the layout is detected.
std::vector<TextRow> first_rows(RowReader& reader) {
  std::vector<TextRow> rows;
  std::size_t uncommented = 0;
  for (std::size_t bytes = 0; uncommented < 200 && bytes < 2 * RowReader::longest_row && reader.next();) {
    const std::string_view row = trim(reader.row());
    if (row.find_first_not_of(",;|\t \"") == std::string_view::npos) continue;
    rows.push_back({std::string(reader.row()), reader.line()});
    bytes += row.size() + sizeof(TextRow);
    uncommented += is_comment(row) ? 0 : 1;
  }
  return rows;
}

// A spreadsheet's row of totals would otherwise be read as a body.
bool is_summary_label(std::string_view cell) {
  if (cell.size() < 3 || cell.size() > 12 || cell.front() < 'A') return false;
  if (cell.back() == ':') cell.remove_suffix(1);
  constexpr std::array labels{"total", "totals", "subtotal", "grand total", "sum", "average", "mean"};
  return std::ranges::find(labels, lower_case(cell)) != labels.end();
}

// In 1,234 or 1.234 the mark may group thousands, which is likely if the file also uses the other one.
class DecimalMarks {
 public:
  [[nodiscard]] char usual() const { return comma_.seen && !point_.seen ? ',' : '.'; }

  // False once the file contradicts itself.
  bool accept(std::string_view cell, char mark) {
    Use& use = mark == '.' ? point_ : comma_;
    use.seen = use.seen || cell.find(mark) != std::string_view::npos;
    if (!use.may_group && cell.size() >= 5 && cell[cell.size() - 4] == mark) {
      const std::size_t first = cell.find_first_not_of("+-");
      use.may_group = cell.size() - first >= 5 && cell.size() - first <= 7 && cell[first] != '0';
    }
    return !(point_.may_group && comma_.seen) && !(comma_.may_group && point_.seen);
  }

 private:
  struct Use {
    bool seen = false;
    bool may_group = false;
  };
  Use point_;
  Use comma_;
};

class TableParser {
 public:
  TableParser(Input& input, std::string_view columns, NonFinite non_finite)
      : reader_(input),
        sample_(first_rows(reader_)),
        layout_(find_layout(sample_, columns)),
        non_finite_(non_finite) {
    const std::vector<std::string>& names = layout_.columns.names();
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (!names[column].empty()) needed_ = column + 1;
    }
    layout_.columns.require_distinct();
    roles_.assign(names.size(), no_role);
    for (std::size_t quantity = 0; quantity < quantity_names.size(); ++quantity) {
      if (const auto column = layout_.columns[static_cast<Quantity>(quantity)]) roles_[*column] = quantity;
    }
    if (const auto& count = layout_.promised)
      refuse_unless(3 * count->rows <= static_cast<double>(input.size()), "far fewer");
  }

  BodyTable parse() {
    std::size_t first = layout_.first_data;
    while (first > 0 && is_comment(trim(sample_[first - 1].text)))
      --first;  // they may be rows, and are counted
    for (const TextRow& row : std::span(sample_).subspan(first)) read_row(row.text, row.line);
    while (reader_.next()) {
      if (table_.bodies.size() == table_.bodies.capacity()) reserve_ahead();
      if (!read_plain_row(reader_.row())) read_row(reader_.row(), reader_.line());
    }
    if (table_.bodies.empty()) throw InputError("it has a header and no bodies");
    if (layout_.promised) {
      refuse_unless(layout_.promised->rows == static_cast<double>(table_.bodies.size()),
                    format_count(std::ssize(table_.bodies)));
    }
    describe();
    return std::move(table_);
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(fmt::format("line {}: {}", line_, problem));
  }

  void refuse_unless(bool kept, std::string_view held) const {
    if (kept) return;
    throw InputError(fmt::format("line {} promises {:.0f} rows, and the file holds {}", layout_.promised->line,
                                 layout_.promised->rows, held));
  }

  // Reserves for the estimated size of the whole file, because growing a vector briefly doubles its memory.
  void reserve_ahead() {
    const auto count = static_cast<double>(table_.bodies.size());
    const double expected = count < 20'000 ? 20'000 : 1.15 * count / std::max(reader_.share_read(), 1e-9);
    table_.reserve(std::max(expected, 1.1 * count));
  }

  void describe() {
    constexpr std::string_view delimiters = ",;\t| ";
    constexpr std::array names{"commas", "semicolons", "tabs", "bars", "whitespace"};
    table_.layout = fmt::format(
        "{} columns separated by {}{}, {} a header", needed_, names.at(delimiters.find(layout_.delimiter)),
        marks_.usual() == ',' ? ", with decimal commas" : "", layout_.has_header ? "with" : "without");
    table_.notes = layout_.notes;
    for (const std::string& assumption : layout_.assumptions) table_.assume(assumption);
    layout_.columns.describe(table_);
    for (const TextRow& row : std::span(sample_).first(layout_.first_data))
      table_.header_units.read_comment(row.text);
    if (commented_rows_ > 0) table_.assume(fmt::format("rows skipped as comments: {}", commented_rows_));
    if (summary_rows_ > 0) {
      table_.assume(fmt::format("rows skipped as totals or averages: {}, from line {}", summary_rows_,
                                first_summary_line_));
    }
    if (!integer_ids_) {
      table_.assume("its ids are not all whole numbers, so rows are numbered from 0");
      table_.ids = {};
    }
  }

  [[nodiscard]] bool is_delimiter(char c) const {
    return c == layout_.delimiter || (c == '\t' && layout_.delimiter == ' ');
  }
  [[nodiscard]] bool is_padding(char c) const { return c == ' ' || (c == '\t' && layout_.delimiter == ' '); }
  static bool is_plain_text(std::string_view cell) {
    return !cell.empty() && !is_comment(cell) && !is_summary_label(cell);
  }

  // The fast path: parses an ordinary row in one pass. For anything else it returns false, and `read_row`
  // decides.
  MOTES_FLATTEN bool read_plain_row(std::string_view row) {
    const char delimiter = layout_.delimiter;
    const char mark = marks_.usual();

    std::array<double, quantity_names.size()> values{0, 0, 0, 0, 0, 0, 1, 0};
    const char* at = row.data();
    const char* const end = at + row.size();
    for (const std::size_t& role : roles_) {
      while (at < end && is_padding(*at)) ++at;
      const char* const start = at;
      if (role == no_role) {
        at = std::find_if(at, end, [&](char c) { return is_delimiter(c) || c == '"'; });
        if (!is_plain_text(trim({start, at}))) return false;
      } else {
        const auto result = fast_float::from_chars_advanced(
            at, end, values[role], fast_float::parse_options{fast_float::chars_format::general, mark});
        at = result.ptr;
        if (result.ec != std::errc() || (delimiter != ',' && !marks_.accept({start, at}, mark))) return false;
      }
      if (&role == &roles_.back()) break;
      if (at == end || !is_delimiter(*at)) return false;
      ++at;
    }
    while (at < end && is_padding(*at)) ++at;
    return at == end && add_plain(values);
  }

  bool add_plain(const std::array<double, quantity_names.size()>& values) {
    const auto [x, y, z, vx, vy, vz, mass, id] = values;
    const Body body{{x, y, z}, {vx, vy, vz}, mass};
    if (!is_sound(body)) return false;
    if (layout_.columns[Quantity::id] && integer_ids_) {
      if (!(std::abs(id) < 0x1p53) || static_cast<double>(static_cast<std::int64_t>(id)) != id) return false;
      table_.add_id(table_.bodies.size(), static_cast<std::int64_t>(id));
    }
    table_.bodies.push_back(body);
    return true;
  }

  void read_row(std::string_view row, std::size_t line) {
    line_ = line;
    const std::vector<std::string>& names = layout_.columns.names();
    const std::string_view trimmed = trim(row);
    if (trimmed.empty()) return;
    split_cells(row, layout_.delimiter, cells_);
    if (is_comment(trimmed)) {
      commented_rows_ += cells_.size() == names.size() && parse_number(cells_.back()) ? 1 : 0;
      return;
    }
    if (std::ranges::all_of(cells_, &std::string_view::empty) || std::ranges::equal(cells_, names)) return;
    if (std::ranges::any_of(cells_, is_summary_label)) {
      if (summary_rows_++ == 0) first_summary_line_ = line;
      return;
    }
    if (cells_.size() > names.size()) drop_trailing_comment();
    if (cells_.size() < needed_ || cells_.size() > names.size()) {
      fail(fmt::format("the {} has {} cells, and this row {}", layout_.has_header ? "header" : "first row",
                       needed_, cells_.size()));
    }
    using enum Quantity;
    const Body body{{number(x), number(y), number(z)}, {number(vx), number(vy), number(vz)}, number(mass, 1)};
    if (!is_acceptable(body, non_finite_)) fail(fmt::format("the mass {} is negative", body.mass));
    if (const auto column = layout_.columns[id]; column && integer_ids_) read_id(cells_[*column]);
    table_.bodies.push_back(body);
  }

  void drop_trailing_comment() {
    const std::size_t width = layout_.columns.names().size();
    if (is_comment(cells_[width])) cells_.resize(width);
    while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
  }

  void read_id(std::string_view cell) {
    std::int64_t id = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), id);
    if (error != std::errc() || end != cell.data() + cell.size()) {
      // NumPy writes every column as a real number.
      const double real = parse_cell(cell, layout_.delimiter).value_or(0.5);
      integer_ids_ = std::abs(real) < 0x1p53 && real == std::floor(real);
      if (!integer_ids_) return;
      id = static_cast<std::int64_t>(real);
    }
    table_.add_id(table_.bodies.size(), id);
  }

  double number(Quantity quantity, double otherwise = 0) {
    const auto column = layout_.columns[quantity];
    if (!column) return otherwise;
    const std::string_view cell = cells_[*column];
    const double value = parse_cell(cell, layout_.delimiter).value_or(NAN);
    const char mark = cell.find(',') == std::string_view::npos ? '.' : ',';
    if (!std::isfinite(value) && non_finite_ == NonFinite::refuse)
      refuse_cell(*column, fmt::format("is not a finite number; {}", skip_invalid_advice));
    if (layout_.delimiter != ',' && !marks_.accept(cell, mark))
      refuse_cell(*column, "mixes decimal commas with points; remove any thousands separators");
    return value;
  }

  [[noreturn]] void refuse_cell(std::size_t column, std::string_view problem) const {
    fail(fmt::format("{} in column {} {}", quote(cells_[column]), quote(layout_.columns.names()[column]),
                     problem));
  }

  static constexpr std::size_t no_role = quantity_names.size();

  RowReader reader_;
  std::vector<TextRow> sample_;
  TableLayout layout_;
  NonFinite non_finite_;
  std::size_t needed_ = 0;          // cells, up to the last that has a name
  std::vector<std::size_t> roles_;  // each column's quantity
  std::size_t line_ = 0;
  std::vector<std::string_view> cells_;
  DecimalMarks marks_;
  std::int64_t commented_rows_ = 0;
  std::int64_t summary_rows_ = 0;
  std::size_t first_summary_line_ = 0;
  bool integer_ids_ = true;
  BodyTable table_;
};

}  // namespace

BodyTable read_table(Input& input, std::string_view columns, NonFinite non_finite) {
  return TableParser(input, columns, non_finite).parse();
}

void write_table(AtomicFile& file, const BodyStream& bodies) {
  file.write("id,x,y,z,vx,vy,vz,mass\n");
  bodies.write_each(file, [&](std::string& text, std::size_t i, const Body& body) {
    const auto [position, velocity, mass] = body;
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{},{}\n", bodies.id(i), position.x, position.y,
                   position.z, velocity.x, velocity.y, velocity.z, mass);
  });
}

}  // namespace motes
