#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>

namespace motes {

// Called with the fraction of the file read so far. It may throw to cancel the read.
using ReadProgress = std::function<void(double share)>;

// Reads a file through a small buffer, so that the whole file is never in memory. Failures throw InputError.
class Input {
 public:
  static constexpr std::size_t window = 1 << 20;

  explicit Input(const std::filesystem::path& path, ReadProgress progress = {});
  static Input of_bytes(std::string bytes);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t offset() const { return window_offset_ + at_; }
  [[nodiscard]] std::uint64_t left() const { return size_ - offset(); }
  [[nodiscard]] bool is_in_memory() const { return !file_.is_open(); }
  void seek(std::uint64_t offset);

  // The next `bytes`, or as many as are left. The view is valid until the next call.
  std::string_view peek(std::size_t bytes) {
    if (buffer_.size() - at_ < bytes) refill(bytes);
    return std::string_view(buffer_).substr(at_, bytes);
  }
  std::string_view take_some(std::size_t bytes) {
    const std::string_view taken = peek(bytes);
    at_ += taken.size();
    return taken;
  }
  std::string_view take(std::size_t bytes) {
    if (left() < bytes) refuse_short(static_cast<double>(bytes), "the next value");
    return take_some(bytes);
  }

  // Refuses a file that has fewer bytes left than `what` needs. `bytes` is a double, because a size computed
  // from a damaged header may overflow an integer.
  void require(double bytes, std::string_view what) const {
    if (static_cast<double>(left()) < bytes) refuse_short(bytes, what);
  }

 private:
  Input() = default;
  void refill(std::size_t bytes);
  [[noreturn]] void refuse_short(double bytes, std::string_view what) const;

  std::ifstream file_;  // closed if the buffer holds everything
  ReadProgress progress_;
  std::string buffer_;
  std::size_t at_ = 0;
  std::uint64_t window_offset_ = 0;
  std::uint64_t size_ = 0;
};

template <class T>
T decode(const char* bytes, std::endian order) {
  std::array<char, sizeof(T)> raw{};
  if (order == std::endian::native) {
    std::memcpy(raw.data(), bytes, sizeof(T));
  } else {
    std::reverse_copy(bytes, bytes + sizeof(T), raw.begin());
  }
  return std::bit_cast<T>(raw);
}

// Decodes from the start of `bytes`, which must be long enough.
template <class T>
T decode(std::string_view bytes, std::endian order) {
  return decode<T>(&bytes.front(), order);
}

// A float or a double, according to `size`.
inline double decode_real(const char* bytes, std::size_t size, std::endian order) {
  return size == sizeof(float) ? decode<float>(bytes, order) : decode<double>(bytes, order);
}

template <class T>
void encode(std::string& bytes, T value, std::endian order) {
  auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (order != std::endian::native) std::ranges::reverse(raw);
  bytes.append(raw.data(), raw.size());
}

inline std::string_view name_of(std::endian order) {
  return order == std::endian::big ? "big-endian" : "little-endian";
}

}  // namespace motes
