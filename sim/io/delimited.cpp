#include "sim/io/delimited.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace motes {
namespace {

constexpr std::size_t none = std::string_view::npos;

// Surrogates pass through one by one: they can only be in text cells, which are not kept.
std::string from_utf16(std::string_view bytes, bool little_endian) {
  std::string text;
  const auto append = [&](unsigned byte) { text += static_cast<char>(byte); };
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const unsigned low = static_cast<unsigned char>(bytes[little_endian ? i : i + 1]);
    const unsigned high = static_cast<unsigned char>(bytes[little_endian ? i + 1 : i]);
    const unsigned unit = high << 8U | low;
    if (unit >= 0x800) {
      append(0xE0U | unit >> 12U);
      append(0x80U | (unit >> 6U & 0x3FU));
    } else if (unit >= 0x80) {
      append(0xC0U | unit >> 6U);
    }
    append(unit >= 0x80 ? 0x80U | (unit & 0x3FU) : unit);
  }
  return text;
}

// The quote that closes the one at `open`; two in a row stand for the character itself.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at != none && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

bool is_cell_edge(std::string_view text, std::size_t at) {
  return at >= text.size() || std::string_view(",;|\t\r\n ").find(text[at]) != none;
}

}  // namespace

std::string to_utf8(std::string bytes) {
  const bool little_endian = bytes.starts_with("\xFF\xFE");
  if (little_endian || bytes.starts_with("\xFE\xFF")) bytes = from_utf16(bytes, little_endian);
  while (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (std::string_view(bytes).substr(0, 4096).find('\0') != none) {
    throw InputError("it holds binary data, and text was expected");
  }
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // the end-of-file mark of DOS
  return bytes;
}

bool RowReader::next() {
  if (rest_.empty()) return false;
  line_ = next_line_++;
  const bool comment = rest_.front() == '#';
  std::size_t end = 0;
  for (; end < rest_.size() && rest_[end] != '\n' && rest_[end] != '\r'; ++end) {
    if (rest_[end] != '"' || comment || (end > 0 && !is_cell_edge(rest_, end - 1))) continue;
    const std::size_t close = closing_quote(rest_, end);
    if (close == none || !is_cell_edge(rest_, close + 1)) continue;
    next_line_ += static_cast<std::size_t>(std::ranges::count(rest_.substr(end, close - end), '\n'));
    end = close;
  }
  row_ = rest_.substr(0, end);
  rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1)));
  return true;
}

void split_cells(std::string_view row, char delimiter, std::vector<std::string_view>& cells) {
  cells.clear();
  const bool by_blanks = delimiter == ' ';
  if (by_blanks) row = trim(row);
  for (std::size_t start = 0; start <= row.size();) {
    while (start < row.size() && (row[start] == ' ' || (by_blanks && row[start] == '\t'))) ++start;
    std::size_t end = start;
    if (start < row.size() && row[start] == '"') {
      if (const std::size_t close = closing_quote(row, start); close != none) end = close;
    }
    while (end < row.size() && row[end] != delimiter && !(by_blanks && row[end] == '\t')) ++end;
    std::string_view cell = trim(row.substr(start, end - start));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
      cell = trim(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    start = end + 1;
  }
}

}  // namespace motes
