#include "sim/io/header_units.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "sim/base/text.hpp"

namespace motes {
namespace {

constexpr auto length_words = std::to_array<std::string_view>(
    {"m",      "km",         "cm",         "mm",     "um",      "\u00b5m",  "\u03bcm", "nm",
     "au",     "pc",         "kpc",        "mpc",    "ly",      "metre",    "metres",  "meter",
     "meters", "kilometres", "kilometers", "parsec", "parsecs", "angstrom", "\u00c5"});
constexpr auto mass_words = std::to_array<std::string_view>(
    {"kg", "g", "msun", "msol", "msolar", "solmass", "m\u2609", "m\u2299", "kilograms", "grams"});
constexpr auto time_words = std::to_array<std::string_view>(
    {"s", "sec", "ms", "ps", "fs", "d", "day", "days", "yr", "year", "myr", "gyr"});
// Parts of a unit. "m" is the M of M_sun.
constexpr auto solar_words = std::to_array<std::string_view>({"m", "sun", "solar", "\u2609", "\u2299"});
constexpr auto other_unit_words =
    std::to_array<std::string_view>({"kms", "mps", "per", "in", "\u00b5", "\u03bc"});

template <std::size_t N>
bool is_among(std::string_view word, const std::array<std::string_view, N>& words) {
  return std::ranges::find(words, word) != words.end();
}

// Split at whitespace and punctuation, but not inside a unit such as km/s or M_sun.
std::vector<std::string_view> tokens_in(std::string_view text) {
  constexpr std::string_view separators = " \t,;:=#%\"'[]()";
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;) {
    const std::string_view token = text.substr(at, text.find_first_of(separators, at) - at);
    at += token.size();
    tokens.push_back(token.substr(0, token.find_last_not_of('.') + 1));
  }
  return tokens;
}

}  // namespace

std::vector<std::string_view> words_in(std::string_view text) {
  enum class Kind : std::uint8_t { separator, ascii, other };
  std::vector<std::string_view> words;
  Kind previous = Kind::separator;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    Kind kind = static_cast<unsigned char>(c) >= 0x80 ? Kind::other : Kind::separator;
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9')) kind = Kind::ascii;
    // A no-break space, and U+2000 to U+203F: typographic spaces, dashes and quotes.
    if (const std::string_view rest = text.substr(at);
        rest.starts_with("\u00a0") || rest.starts_with("\xE2\x80")) {
      kind = Kind::separator;
      at += c == '\xE2' ? 2 : 1;
    }
    if (kind != Kind::separator) {
      if (kind != previous) words.push_back(text.substr(at, 0));
      words.back() = {words.back().data(), words.back().size() + 1};
    }
    previous = kind;
  }
  return words;
}

bool is_mass_unit_word(std::string_view word) {
  return is_among(word, mass_words) || is_among(word, solar_words);
}

bool is_unit_word(std::string_view word) {
  return is_among(word, length_words) || is_mass_unit_word(word) || is_among(word, time_words) ||
         is_among(word, other_unit_words);
}

bool is_unit(std::string_view text) {
  // Accountants write negative numbers in brackets.
  if (const std::string_view inside = without_brackets(text); inside.size() < trim(text).size())
    return !parse_number(inside) || inside.find('.') == std::string_view::npos;
  const std::string lower = lower_case(text);
  const std::vector<std::string_view> words = words_in(lower);
  return !words.empty() && is_unit_word(words.front()) &&
         std::ranges::all_of(words, [](std::string_view word) { return is_unit_word(word) || word == "1"; });
}

std::string_view without_brackets(std::string_view unit) {
  unit = trim(unit);
  const bool bracketed =
      (unit.starts_with('[') || unit.starts_with('(')) && (unit.ends_with(']') || unit.ends_with(')'));
  return bracketed ? trim(unit.substr(1, unit.size() - 2)) : unit;
}

void HeaderUnits::read_comment(std::string_view comment) {
  const std::string lower = lower_case(comment);
  const auto mentions = [&](const char* word) { return lower.find(word) != std::string::npos; };
  if (std::ranges::none_of(std::array{"unit", " in ", "length", "position", "velocit", "mass"}, mentions))
    return;
  const std::vector<std::string_view> tokens = tokens_in(comment);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string token = lower_case(tokens[i]);
    const std::vector<std::string_view> words = words_in(token);
    const std::string_view before = i > 0 ? tokens[i - 1] : "";
    // After a number it is a measurement, as in "softening 0.1 pc", unless that number scales a unit.
    const bool scaled = parse_number(before).has_value();
    const bool declared = i > 1 && (lower_case(tokens[i - 2]) == "in" || mentions("unit"));
    if (words.empty() || (scaled && !declared)) continue;
    // A lone m or G may name the mass or the gravitational constant.
    if (tokens[i] == "G" || tokens[i] == "M" || (token.size() == 1 && before != "in" && !mentions("unit")))
      continue;
    const auto fill = [&](std::string& unit, std::size_t last) {
      if (unit.empty()) unit.assign(scaled ? before.data() : tokens[i].data(), &tokens[last].back() + 1);
    };
    if (words.size() == 2 && is_among(words[0], length_words) && is_among(words[1], time_words)) {
      fill(velocity, i);
    } else if (is_among(token, mass_words) || token == "m_sun") {
      fill(mass, i);
    } else if (token == "solar" && i + 1 < tokens.size() && lower_case(tokens[i + 1]).starts_with("mass")) {
      fill(mass, i + 1);
    } else if (is_among(token, length_words)) {
      fill(length, i);
    }
  }
}

}  // namespace motes
