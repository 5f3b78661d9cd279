#include "sim/io/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"

namespace motes {
namespace {

// Runs of letters and digits, in lower case.
std::vector<std::string> words_in(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char c : lower_case(name)) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool is_unit_word(std::string_view word) {
  constexpr auto units = std::to_array<std::string_view>(
      {"m",   "km", "cm",  "mm", "um",  "nm", "au", "pc",   "kpc",  "mpc", "ly",      "s",   "ms",
       "kms", "d",  "day", "yr", "myr", "kg", "g",  "msun", "msol", "sun", "solmass", "per", "in"});
  return std::ranges::find(units, word) != units.end();
}

std::optional<std::size_t> quantity_of(std::span<const std::string> words) {
  std::string simple;
  for (const std::string& word : words) simple += word;
  if (simple == "m" || simple == "mass" || simple == "masses") return static_cast<std::size_t>(Quantity::mass);
  if (simple == "id") return static_cast<std::size_t>(Quantity::id);
  for (std::size_t axis = 0; axis < 3 && !simple.empty(); ++axis) {
    const auto letter = static_cast<char>('x' + axis);
    const std::string_view name = simple;
    const auto is = [&](std::string_view stem) {
      const bool numbered = stem.size() > 5 && name.back() == static_cast<char>('0' + axis);
      return ((name.back() == letter || numbered) && name.substr(0, name.size() - 1) == stem) ||
             (name.front() == letter && name.substr(1) == stem);
    };
    if (std::ranges::any_of(std::array{"", "r", "pos", "position", "points", "coord", "coordinate"}, is))
      return axis;
    if (std::ranges::any_of(std::array{"v", "vel", "velocity", "velocities"}, is)) return 3 + axis;
  }
  return std::nullopt;
}

std::size_t unit_start(std::string_view name) {
  return std::min(name.find_first_of("[(", 1), name.size());
}

}  // namespace

bool is_unit(std::string_view text) {
  if (text.starts_with('[') || text.starts_with('(')) return text.ends_with(']') || text.ends_with(')');
  const std::vector<std::string> words = words_in(text);
  return !words.empty() && is_unit_word(words.front()) &&
         std::ranges::all_of(words, [](const std::string& word) { return is_unit_word(word) || word == "1"; });
}

ColumnNames::ColumnNames(std::vector<std::string> names) : names_(std::move(names)) {
  // A unit without brackets, as in x_km, counts only where no column has the plain name.
  decltype(places_) with_units;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    const std::string_view name = names_[column];
    std::vector<std::string> words = words_in(name.substr(0, std::min<std::size_t>(unit_start(name), 64)));
    if (const auto quantity = quantity_of(words)) {
      if (std::exchange(places_.at(*quantity), column)) repeated_ = quantity;
      continue;
    }
    while (words.size() > 1 && is_unit_word(words.back())) words.pop_back();
    if (const auto quantity = quantity_of(words); quantity && !with_units.at(*quantity))
      with_units.at(*quantity) = column;
  }
  for (std::size_t quantity = 0; quantity < places_.size(); ++quantity) {
    if (!places_.at(quantity)) places_.at(quantity) = with_units.at(quantity);
  }
}

ColumnNames ColumnNames::parse(std::string_view list) {
  std::vector<std::string_view> names;
  split_cells(list, ',', names);
  ColumnNames columns({names.begin(), names.end()});
  columns.require_distinct();
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (names[column] != "_" && std::ranges::find(columns.places_, column) == columns.places_.end()) {
      throw InputError(fmt::format("unknown column {}; the valid ones are: {}, and _ to skip one",
                                   quote(names[column]), join(quantity_names)));
    }
  }
  if (!columns.has_position()) throw InputError("the columns must include x and y");
  return columns;
}

std::size_t ColumnNames::known_count() const {
  return places_.size() - static_cast<std::size_t>(std::ranges::count(places_, std::optional<std::size_t>()));
}

void ColumnNames::require_distinct() const {
  if (repeated_) throw InputError(fmt::format("two columns both mean {}", quantity_names.at(*repeated_)));
}

void ColumnNames::add_notes(std::vector<std::string>& notes) const {
  std::vector<std::string_view> zero;
  for (const Quantity quantity : {Quantity::z, Quantity::vx, Quantity::vy, Quantity::vz}) {
    if (!(*this)[quantity]) zero.push_back(quantity_names.at(static_cast<std::size_t>(quantity)));
  }
  if (!zero.empty()) notes.push_back("taken as 0, having no column: " + join(zero));
  if (!(*this)[Quantity::mass]) notes.emplace_back("every mass is taken as 1, having no column");
  std::string unused;
  bool has_units = false;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    const std::string& name = names_[column];
    if (std::ranges::find(places_, column) != places_.end()) {
      has_units = has_units || !quantity_of(words_in(name));
    } else if (!name.empty() && name != "_" && unused.size() < 400) {
      unused += (unused.empty() ? "" : ", ") + quote(name);
    }
  }
  if (!unused.empty()) notes.push_back("columns not used: " + unused);
  if (has_units)
    notes.emplace_back("the units in the header are not converted: they must agree with each other");
}

}  // namespace motes
