#include "sim/io/delimited.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes {
namespace {

constexpr std::size_t none = std::string_view::npos;

std::optional<std::endian> utf16_order(std::string_view start) {
  if (start.starts_with("\xFF\xFE")) return std::endian::little;
  if (start.starts_with("\xFE\xFF")) return std::endian::big;
  return std::nullopt;
}

void append_utf16(std::string& text, std::string_view bytes, std::endian order) {
  std::u16string units(bytes.size() / 2, 0);
  for (std::size_t i = 0; i < units.size(); ++i) units[i] = decode<char16_t>(&bytes[2 * i], order);
  // The library throws on half a surrogate pair, which a truncated label or the end of a buffer can leave.
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i] >> 10U == 0xD800 >> 10U && units[i + 1] >> 10U == 0xDC00 >> 10U) {
      ++i;
    } else if (units[i] >= 0xD800 && units[i] < 0xE000) {
      units[i] = u'\uFFFD';
    }
  }
  utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
}

void drop_byte_order_marks(std::string_view& text) {
  while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
}

// The position of the quote that closes the one at `open`. A doubled quote is an escaped one.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at != none && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

bool is_cell_edge(std::string_view text, std::size_t at) {
  return at >= text.size() || std::string_view(",;|\t\r\n ").find(text[at]) != none;
}

bool starts_with_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  std::string converted;
  if (const auto order = utf16_order(bytes)) {
    append_utf16(converted, bytes, *order);
    bytes = converted;
  }
  drop_byte_order_marks(bytes);
  if (bytes.ends_with('\x1A')) bytes.remove_suffix(1);  // DOS's end-of-file character
  return std::string(bytes);
}

std::vector<std::string_view> trimmed_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of("\r\n", start), text.size());
    if (const std::string_view line = trim(text.substr(start, end - start)); !line.empty())
      lines.push_back(line);
  }
  return lines;
}

RowReader::RowReader(Input& input, std::size_t first_line)
    : input_(&input), utf16_(utf16_order(input.peek(2))), next_line_(first_line) {
  refill();
  drop_byte_order_marks(rest_);
  if (rest_.substr(0, 4096).find('\0') != none) throw InputError("it holds binary data, and text was expected");
}

void RowReader::refill() {
  text_.erase(0, text_.size() - rest_.size());
  while (text_.size() < 2 * longest_row && input_->left() > 0) {
    const std::string_view bytes = input_->take_some(Input::window);
    utf16_ ? append_utf16(text_, bytes, *utf16_) : void(text_.append(bytes));
  }
  if (input_->left() == 0 && text_.ends_with('\x1A')) text_.pop_back();
  rest_ = text_;
}

double RowReader::share_read() const {
  const auto waiting = static_cast<double>(rest_.size() * (utf16_ ? 2 : 1));
  return (static_cast<double>(input_->offset()) - waiting) / static_cast<double>(input_->size());
}

std::size_t RowReader::end_of_row() {
  // Most rows are short and have no quotes, and memchr is many times faster than the loop below.
  if (const std::size_t newline = rest_.substr(0, 1024).find('\n'); newline != none) {
    const std::string_view line = rest_.substr(0, newline);
    if (line.find('"') == none) return std::min(line.find('\r'), newline);
  }
  const std::string_view text = rest_.substr(0, longest_row);
  bool may_quote = text.front() != '#';
  std::size_t end = 0;
  for (; end < text.size() && text[end] != '\n' && text[end] != '\r'; ++end) {
    if (text[end] != '"' || !may_quote || (end > 0 && !is_cell_edge(text, end - 1))) continue;
    const std::size_t close = closing_quote(text, end);
    may_quote = close != none;
    if (close == none || !is_cell_edge(text, close + 1)) continue;
    next_line_ += static_cast<std::size_t>(std::ranges::count(text.substr(end, close - end), '\n'));
    end = close;
  }
  if (end == longest_row) throw InputError(fmt::format("line {} is longer than the limit of 1 MiB", line_));
  return end;
}

bool RowReader::next() {
  if (rest_.size() < longest_row + 2 && input_->left() > 0) refill();
  if (rest_.empty()) return false;
  line_ = next_line_++;
  const std::size_t end = end_of_row();
  row_ = rest_.substr(0, end);
  rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1)));
  if (rest_.starts_with('\xEF')) drop_byte_order_marks(rest_);  // left where files were concatenated
  return true;
}

void split_cells(std::string_view row, char delimiter, std::vector<std::string_view>& cells) {
  cells.clear();
  const bool by_whitespace = delimiter == ' ';
  if (by_whitespace) row = trim(row);
  for (std::size_t start = 0; start <= row.size();) {
    while (start < row.size() && (row[start] == ' ' || (by_whitespace && row[start] == '\t'))) ++start;
    std::size_t end = start;
    if (start < row.size() && row[start] == '"') {
      if (const std::size_t close = closing_quote(row, start); close != none) end = close;
    }
    while (end < row.size() && row[end] != delimiter && !(by_whitespace && row[end] == '\t')) ++end;
    std::string_view cell = trim(row.substr(start, end - start));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
      cell = trim(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    start = end + 1;
  }
}

std::optional<double> parse_cell(std::string_view cell, char delimiter) {
  if (const auto value = parse_number(cell)) return value;
  std::string plain(cell);
  while (plain.starts_with("\u00a0")) plain.erase(0, 2);
  while (plain.ends_with("\u00a0")) plain.resize(plain.size() - 2);
  if (plain.starts_with("\u2212")) plain.replace(0, 3, "-");
  for (char& c : plain) {
    if (c == 'D' || c == 'd') c = 'e';
    if (c == ',' && delimiter != ',') c = '.';
  }
  // Fortran omits the E from a three-digit exponent, as in 0.15+101.
  if (const std::size_t sign = plain.find_last_of("+-");
      sign != none && sign + 4 == plain.size() && plain.find('.') < sign && plain.find_first_of("eE") == none) {
    plain.insert(sign, "e");
  }
  return parse_number(plain);
}

bool is_missing_value(std::string_view cell) {
  constexpr std::array words{"", "na", "n/a", "<na>", "null", "none", "missing", "--"};
  if (cell.size() <= 7 && std::ranges::find(words, lower_case(cell)) != words.end()) return true;
  // Fortran fills a field that overflows with asterisks, and old Microsoft runtimes print 1.#INF and -1.#IND.
  return starts_with_spreadsheet_error(cell) || cell.find_first_not_of('*') == none ||
         cell.starts_with("1.#") || cell.starts_with("-1.#");
}

double parse_value(std::string_view cell, std::string_view column, char delimiter, NonFinite non_finite) {
  const std::optional<double> value = parse_cell(cell, delimiter);
  if (value && std::isfinite(*value)) return *value;
  const bool may_skip = value || is_missing_value(cell);
  if (may_skip && non_finite == NonFinite::keep) return NAN;
  throw InputError(fmt::format(
      "{} in column {} is not a finite number; {}", quote(cell), quote(column),
      may_skip ? skip_invalid_advice : "write it in the form -1234.5, with no thousands separator or unit"));
}

bool is_comment(std::string_view trimmed_row) {
  if (trimmed_row.starts_with('#')) return !starts_with_spreadsheet_error(trimmed_row);
  return trimmed_row.starts_with('%') || trimmed_row.starts_with("//") || trimmed_row.starts_with("```");
}

}  // namespace motes
