#include "app/cli/console.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cmath>
#include <limits>
#include <system_error>

#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"
#include "sim/base/timeline.hpp"

namespace motes::cli {
namespace {

// If this fails there is nowhere left to say so.
void to_stderr(std::string_view text) noexcept {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

void print(std::string_view text) {
  const std::string safe = printable(text);
  if (std::fwrite(safe.data(), 1, safe.size(), stdout) != safe.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void print_to_stderr(std::string_view text) noexcept {
  try {
    to_stderr(printable(text));
  } catch (const std::exception&) {
    to_stderr("out of memory");
  }
}

void remark(std::string_view text) noexcept {
  to_stderr("motes: ");
  print_to_stderr(text);
  to_stderr("\n");
}

void remark(const Warning& warning) {
  remark("warning: " + warning.text);
}

ProgressLine::ProgressLine()
    : next_ms_(platform::is_terminal(stderr) ? now_ms() + 500 : std::numeric_limits<double>::infinity()) {}

ProgressLine::~ProgressLine() {
  if (shown_) to_stderr("\r\x1b[K");
}

void ProgressLine::show(std::string_view text) {
  if (now_ms() < next_ms_) return;
  next_ms_ = now_ms() + 200;
  shown_ = true;
  to_stderr(fmt::format("\r{}\x1b[K", printable(text)));
}

void ProgressLine::update(std::string_view unit, std::int64_t done, std::int64_t total) {
  if (unit != unit_) {
    unit_ = unit;
    first_ms_ = now_ms();
    first_done_ = done;
  }
  if (now_ms() < next_ms_) return;
  const auto filled = static_cast<std::size_t>(24 * static_cast<double>(done) / static_cast<double>(total));
  std::string line = fmt::format("[{:<24}] {} {} of {}", std::string(filled, '#'), unit, done, total);
  if (done > first_done_) {
    const double each_ms = (now_ms() - first_ms_) / static_cast<double>(done - first_done_);
    const std::int64_t seconds = std::llround(std::ceil(each_ms * static_cast<double>(total - done) / 1000));
    line += fmt::format(", {}:{:02}:{:02} left", seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
  show(line);
}

}  // namespace motes::cli
