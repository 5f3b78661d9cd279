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

std::optional<std::size_t> quantity_of(std::span<const std::string_view> words) {
  std::string simple;
  for (const std::string_view word : words) simple += lower_case(word);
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

ColumnNames::ColumnNames(std::vector<std::string> names) : names_(std::move(names)), units_(names_.size()) {
  // A unit without brackets, as in x_km, counts only where no column has the plain name.
  decltype(column_of_) with_units;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    const std::string_view name = names_[column];
    std::vector<std::string_view> words = words_in(name.substr(0, std::min<std::size_t>(unit_start(name), 64)));
    units_[column] = without_brackets(name.substr(unit_start(name)));
    if (const auto quantity = quantity_of(words)) {
      if (std::exchange(column_of_.at(*quantity), column)) repeated_ = quantity;
      continue;
    }
    while (words.size() > 1 && is_unit_word(lower_case(words.back()))) {
      units_[column] = name.substr(static_cast<std::size_t>(words.back().data() - name.data()));
      words.pop_back();
    }
    if (const auto quantity = quantity_of(words); quantity && !with_units.at(*quantity))
      with_units.at(*quantity) = column;
  }
  for (std::size_t quantity = 0; quantity < column_of_.size(); ++quantity) {
    if (!column_of_.at(quantity)) column_of_.at(quantity) = with_units.at(quantity);
  }
}

ColumnNames ColumnNames::parse(std::string_view list) {
  std::vector<std::string_view> names;
  split_cells(list, ',', names);
  ColumnNames columns({names.begin(), names.end()});
  columns.require_distinct();
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (names[column] != "_" && std::ranges::find(columns.column_of_, column) == columns.column_of_.end()) {
      throw InputError(fmt::format("unknown column {}; the valid ones are: {}, and _ to skip one",
                                   quote(names[column]), join(quantity_names)));
    }
  }
  if (!columns.has_position()) throw InputError("the columns must include x and y");
  return columns;
}

std::size_t ColumnNames::known_count() const {
  return column_of_.size() -
         static_cast<std::size_t>(std::ranges::count(column_of_, std::optional<std::size_t>()));
}

void ColumnNames::require_distinct() const {
  if (repeated_) throw InputError(fmt::format("two columns both mean {}", quantity_names.at(*repeated_)));
}

void ColumnNames::add_units(std::span<const std::string_view> cells) {
  for (std::size_t column = 0; column < std::min(cells.size(), units_.size()); ++column) {
    if (units_[column].empty() && is_unit(cells[column])) units_[column] = without_brackets(cells[column]);
  }
}

void ColumnNames::describe(BodyTable& table) const {
  using enum Quantity;
  std::vector<std::string_view> zero;
  for (const Quantity quantity : {z, vx, vy, vz}) {
    if (!(*this)[quantity]) zero.push_back(quantity_names.at(static_cast<std::size_t>(quantity)));
  }
  if (!zero.empty()) table.assume("taken as 0, having no column: " + join(zero));
  if (!(*this)[mass]) table.assume("every mass is taken as 1, because there is no mass column");

  std::string unused;
  for (std::size_t column = 0; column < names_.size() && unused.size() < 400; ++column) {
    const std::string& name = names_[column];
    if (std::ranges::find(column_of_, column) == column_of_.end() && !name.empty() && name != "_")
      unused += (unused.empty() ? "" : ", ") + quote(name);
  }
  if (!unused.empty()) {
    // If a quantity is missing, one of these columns may hold it under a name that is not recognised.
    unused = "columns not used: " + unused;
    zero.empty() && (*this)[mass] ? table.notes.push_back(unused) : table.assume(unused);
  }

  const auto common_unit = [&](std::initializer_list<Quantity> quantities) {
    std::string common;
    for (const Quantity quantity : quantities) {
      const auto column = (*this)[quantity];
      if (!column || units_[*column].empty()) continue;
      if (common.empty()) common = units_[*column];
      if (lower_case(common) == lower_case(units_[*column])) continue;
      table.assume(fmt::format("the components of one vector have the units {} and {}, and are not converted",
                               quote(common), quote(units_[*column])));
      return std::string();
    }
    return common;
  };
  table.header_units = {common_unit({x, y, z}), common_unit({vx, vy, vz}), common_unit({mass})};
  if (const auto& [length, velocity, mass_unit] = table.header_units; !(length + velocity + mass_unit).empty())
    table.notes.emplace_back("the units in the header are not converted: they must agree with each other");
}

}  // namespace motes
