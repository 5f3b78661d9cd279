#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>

namespace motes {

// A file name, in which %d or %04d may stand for a number. It is never used as a format string.
class NumberedName {
 public:
  explicit NumberedName(const std::string& name) : before_(name) {
    for (std::size_t at = name.find('%'); at != std::string::npos && digits_ == 0;
         at = name.find('%', at + 1)) {
      const std::size_t end = name.find_first_not_of("0123456789", at + 1);
      if (end == std::string::npos || name[end] != 'd' || end - at > 3) continue;
      digits_ = end == at + 1 ? 1 : std::max(std::stoi(name.substr(at + 1, end - at - 1)), 1);
      before_ = name.substr(0, at);
      after_ = name.substr(end + 1);
    }
  }
  NumberedName(std::string before, int digits, std::string after)
      : before_(std::move(before)), after_(std::move(after)), digits_(digits) {}

  [[nodiscard]] bool is_numbered() const { return digits_ > 0; }
  [[nodiscard]] std::string without_number() const { return before_ + after_; }
  [[nodiscard]] std::string with(std::int64_t number) const {
    return is_numbered() ? fmt::format("{}{:0{}}{}", before_, number, digits_, after_) : before_;
  }

 private:
  std::string before_;
  std::string after_;
  int digits_ = 0;
};

}  // namespace motes
