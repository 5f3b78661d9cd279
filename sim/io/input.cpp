#include "sim/io/input.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "sim/base/error.hpp"

namespace motes {
namespace {

constexpr std::size_t max_piped_bytes = 1'000'000'000;

[[noreturn]] void refuse_unreadable(int error) {
  throw InputError(std::generic_category().message(error));
}

}  // namespace

Input::Input(const std::filesystem::path& path, ReadProgress progress) : progress_(std::move(progress)) {
  std::error_code no_size;
  if (std::filesystem::is_directory(path, no_size)) refuse_unreadable(EISDIR);
  file_.open(path, std::ios::binary);
  if (!file_) refuse_unreadable(errno);
  size_ = std::filesystem::file_size(path, no_size);
  if (!no_size) return;
  // A pipe has no size and cannot seek, so read all of it now.
  for (std::string piece(window, '\0'); file_.read(piece.data(), window).gcount() > 0;) {
    buffer_.append(piece, 0, static_cast<std::size_t>(file_.gcount()));
    if (buffer_.size() > max_piped_bytes)
      throw InputError("input from a pipe is limited to 1 GB; save it to a file first");
  }
  if (file_.bad()) refuse_unreadable(errno);
  file_.close();
  size_ = buffer_.size();
}

Input Input::of_bytes(std::string bytes) {
  Input input;
  input.size_ = bytes.size();
  input.buffer_ = std::move(bytes);
  return input;
}

void Input::seek(std::uint64_t offset) {
  offset = std::min(offset, size_);
  if (offset >= window_offset_ && offset - window_offset_ <= buffer_.size()) {
    at_ = offset - window_offset_;
    return;
  }
  buffer_.clear();
  at_ = 0;
  window_offset_ = offset;
  if (!file_.seekg(static_cast<std::streamoff>(offset))) refuse_unreadable(errno);
}

void Input::refill(std::size_t bytes) {
  const std::size_t kept = buffer_.size() - at_;
  if (kept == left()) return;
  std::memmove(buffer_.data(), buffer_.data() + at_, kept);
  window_offset_ += std::exchange(at_, 0);
  buffer_.resize(std::min<std::uint64_t>(std::max(bytes, window / 4), left()));
  if (!file_.read(buffer_.data() + kept, static_cast<std::streamsize>(buffer_.size() - kept))) {
    if (file_.bad()) refuse_unreadable(errno);
    throw InputError("it became shorter while it was being read");
  }
  if (progress_) progress_(static_cast<double>(window_offset_) / static_cast<double>(size_));
}

void Input::refuse_short(double bytes, std::string_view what) const {
  throw InputError(fmt::format("it is truncated: at offset {} it needs {:.0f} bytes for {}, and has {}",
                               offset(), bytes, what, left()));
}

}  // namespace motes
