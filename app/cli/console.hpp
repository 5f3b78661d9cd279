#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/base/warning.hpp"

namespace motes::cli {

// All of these escape control characters, which a file's name or contents could otherwise send to the terminal.

// To standard output. Throws if that fails, as on a full disk.
void print(std::string_view text);
void print_to_stderr(std::string_view text) noexcept;

// A line on standard error.
void remark(std::string_view text) noexcept;
void remark(const Warning& warning);

// A line on standard error that is rewritten as slow work goes on. It shows only on a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(std::string_view text);

  // Shows a bar, and the time left at the pace since this unit was first given.
  void update(std::string_view unit, std::int64_t done, std::int64_t total);

 private:
  double next_ms_;
  bool shown_ = false;
  std::string unit_;
  double first_ms_ = 0;
  std::int64_t first_done_ = 0;
};

}  // namespace motes::cli
