// The two functions that the engine needs from libraries which have no WebAssembly build.
#include <hwy/targets.h>
#include <zlib.h>

#include <array>
#include <span>

std::int64_t hwy::SupportedTargets() {
  return HWY_STATIC_TARGET;
}

uLong crc32_z(uLong crc, const Bytef* buf, z_size_t len) {
  static constexpr auto table = [] {
    std::array<uLong, 256> remainders{};
    for (uLong byte = 0; byte < remainders.size(); ++byte) {
      uLong& remainder = remainders[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1U) ^ (remainder % 2 * 0xEDB88320U);
    }
    return remainders;
  }();
  crc ^= 0xFFFFFFFFU;
  for (const Bytef byte : std::span(buf, len)) crc = table[(crc ^ byte) & 255U] ^ (crc >> 8U);
  return crc ^ 0xFFFFFFFFU;
}
