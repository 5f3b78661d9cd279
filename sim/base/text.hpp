#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Parsing and formatting of numbers and names. Nothing here depends on the locale.
namespace motes {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string join(std::span<const std::string_view> words);

// Turns spaces into newlines, so that every line `fits` unless it is a single word.
std::string wrap(std::string_view text, const std::function<bool(std::string_view line)>& fits);

// Safe to write to a terminal: escapes C0 and C1 controls, DEL, bidirectional overrides and invalid UTF-8.
// Newlines are kept. Applying it twice changes nothing more.
std::string printable(std::string_view text);

// For use in a message: in quotes, shortened, and escaped as by `printable`, including newlines.
std::string quote(std::string_view text);

std::optional<double> parse_number(std::string_view text);

// Accepts 100000, 100k, 2.5M, 1e6 and 1,000,000; throws InputError for anything but a positive integer.
std::int64_t parse_count(std::string_view text);

std::string format_count(std::int64_t count);  // 2,500,000
std::string format_short(double value);        // 2.5M
std::string format_rough(double count);        // 2.5M, to two digits
std::string format_bytes(double bytes);        // 40.0 MB
std::string format_ms(double ms);              // 12.3 ms, 1.20 s
std::string format_figure(double value);       // three significant digits, without an exponent

// "2.50 times faster", "4.00 times slower".
std::string format_speed_up(double ratio, std::string_view times = " times");

double round_to_digits(double positive, int digits);

// The valid name that `name` is probably a misspelling of, if any.
std::optional<std::string_view> nearest_name(std::string_view name, std::span<const std::string_view> valid);

// "did you mean 'a'? If not, the valid ones are: a, b"
std::string list_alternatives(std::string_view name, std::span<const std::string_view> valid);

// The index of `name` in `valid`. If it is absent, throws an InputError that lists the valid names.
std::size_t find_name(std::string_view what, std::string_view name, std::span<const std::string_view> valid);

// `name_of` is a member pointer or a function. The strings that it returns must outlive the list of views.
template <class Things, class NameOf>
std::vector<std::string_view> names_of(const Things& things, const NameOf& name_of) {
  std::vector<std::string_view> names;
  names.reserve(things.size());
  for (const auto& thing : things) names.emplace_back(std::invoke(name_of, thing));
  return names;
}

}  // namespace motes
