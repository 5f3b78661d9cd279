#include "app/application/video_check.hpp"

#include <fstream>
#include <set>
#include <string>

namespace motes {
namespace {

std::uint64_t read_big_endian(std::istream& file, int bytes) {
  std::uint64_t value = 0;
  for (int k = 0; k < bytes; ++k) value = value << 8U | static_cast<std::uint8_t>(file.get());
  return value;
}

// Reads a descriptor's flags, the `rest` of the descriptor, and the colour table that the flags announce.
void skip_gif_colour_table(std::istream& file, int rest) {
  const auto flags = static_cast<std::uint8_t>(file.get());
  file.ignore(rest + ((flags & 0x80U) != 0 ? 6 << (flags & 7U) : 0));
}

}  // namespace

bool is_complete_mp4(const std::filesystem::path& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error) return false;
  std::ifstream file(path, std::ios::binary);
  std::set<std::string> types;
  for (std::uint64_t offset = 0; offset < size;) {
    file.seekg(static_cast<std::streamoff>(offset));
    std::uint64_t box_size = read_big_endian(file, 4);
    std::string type(4, ' ');
    file.read(type.data(), 4);
    if (box_size == 1) box_size = read_big_endian(file, 8);
    if (!file || box_size < 8 || box_size > size - offset) return false;
    types.insert(type);
    offset += box_size;
  }
  return types.contains("moov") && types.contains("mdat");
}

bool is_complete_gif(const std::filesystem::path& path, std::int64_t frames) {
  constexpr int image = 0x2C;
  constexpr int extension = 0x21;
  constexpr int trailer = 0x3B;
  std::ifstream file(path, std::ios::binary);
  file.ignore(10);  // the signature and the size
  skip_gif_colour_table(file, 2);
  int block = 0;
  while ((block = file.get()) == image || block == extension) {
    if (block == image) {
      file.ignore(8);  // the position and the size
      skip_gif_colour_table(file, 0);
      --frames;
    }
    file.ignore(1);  // the LZW code size, or the extension's label
    for (int length = file.get(); length > 0; length = file.get()) file.ignore(length);
  }
  return block == trailer && frames == 0;
}

}  // namespace motes
