#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Numbers and names as people write them. Nothing here depends on the locale.
namespace motes {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string join(std::span<const std::string_view> words);

// Turns blanks into line ends, so that every line `fits` unless it is one word.
std::string wrap(std::string_view text, const std::function<bool(std::string_view line)>& fits);

// In quotes, shortened, and with control characters escaped: safe to show in a message.
std::string quote(std::string_view text);

std::optional<double> parse_number(std::string_view text);

// Takes 100000, 100k, 2.5M, 1e6 and 1,000,000; throws InputError for anything but a positive whole count.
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

// The one that `name` may be a slip for.
std::optional<std::string_view> nearest_name(std::string_view name, std::span<const std::string_view> valid);

// "did you mean 'a'? If not, the valid ones are: a, b"
std::string list_alternatives(std::string_view name, std::span<const std::string_view> valid);

// The position of `name` among `valid`; otherwise an InputError that lists them.
std::size_t find_name(std::string_view what, std::string_view name, std::span<const std::string_view> valid);

// `name_of` is a member or a function, whose result must outlive the list.
template <class Things, class NameOf>
std::vector<std::string_view> names_of(const Things& things, const NameOf& name_of) {
  std::vector<std::string_view> names;
  names.reserve(things.size());
  for (const auto& thing : things) names.emplace_back(std::invoke(name_of, thing));
  return names;
}

}  // namespace motes
