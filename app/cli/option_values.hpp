#pragma once

#include <fmt/format.h>

#include <charconv>

#include "app/cli/options.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

// Parsers for the values of options. All throw InputError.
namespace motes::cli {

template <class Integer>
Integer parse_integer(std::string_view text, Integer low, Integer high) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < low || value > high) {
    throw InputError(fmt::format("expected a whole number from {} to {}, not {}", low, high, quote(text)));
  }
  return value;
}

gl::Size parse_size(const std::string& text);
std::uint64_t parse_seed(const std::string& text);
std::optional<Backend> parse_backend(const std::string& text);  // nothing for auto
double parse_factor(const std::string& text, double low, double high);

std::vector<std::string> split_list(const std::string& text);
void turn_on(ViewOptions& view, const std::string& text);
void turn_off(Disabled& disabled, const std::string& text);

}  // namespace motes::cli
