#include "app/application/font_file.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/file.hpp"

namespace motes {
namespace {

// The tags in the font's table directory, or none if a table lies outside the file.
std::set<std::string_view> font_tables(std::string_view bytes) {
  const auto big_endian = [&](std::uint64_t offset, std::uint64_t size) {
    std::uint64_t value = 0;
    for (std::uint64_t at = offset; at < offset + size; ++at)
      value = value << 8U | (at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0xFFU);
    return value;
  };
  const std::uint64_t header = bytes.starts_with("ttcf") ? big_endian(12, 4) : 0;
  const std::uint64_t version = big_endian(header, 4);
  if (version != 0x00010000 && version != 0x4F54544F && version != 0x74727565) return {};  // 1.0, OTTO, true
  std::set<std::string_view> tags;
  for (std::uint64_t table = 0; table < big_endian(header + 4, 2); ++table) {
    const std::uint64_t record = header + 12 + 16 * table;
    if (record + 16 > bytes.size() || big_endian(record + 8, 4) + big_endian(record + 12, 4) > bytes.size())
      return {};
    tags.insert(bytes.substr(record, 4));
  }
  return tags;
}

}  // namespace

std::string read_small_file(const std::filesystem::path& path, std::uintmax_t max_bytes) {
  std::error_code error;
  if (std::filesystem::exists(path, error) && !std::filesystem::is_regular_file(path, error))
    throw InputError(quote(path.string()) + " is not a regular file");
  if (const std::uintmax_t bytes = std::filesystem::file_size(path, error); !error && bytes > max_bytes) {
    throw InputError(fmt::format("{} is larger than the limit of {}", quote(path.string()),
                                 format_bytes(static_cast<double>(max_bytes))));
  }
  return read_file(path);
}

std::string read_font(const std::filesystem::path& path) {
  std::string bytes = read_small_file(path, 100'000'000);
  const std::set<std::string_view> tables = font_tables(bytes);
  const bool has_outlines = (tables.contains("glyf") && tables.contains("loca")) || tables.contains("CFF ");
  if (!has_outlines || !tables.contains("cmap") || !tables.contains("head") || !tables.contains("hhea") ||
      !tables.contains("hmtx"))
    throw InputError(quote(path.string()) + " is not a complete TrueType or OpenType font with outlines");
  return bytes;
}

}  // namespace motes
