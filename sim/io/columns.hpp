#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/body_table.hpp"

// Maps the names of a table's columns, or of a PLY file's properties, to the quantities that Motes reads.
namespace motes {

enum class Quantity : std::uint8_t { x, y, z, vx, vy, vz, mass, id };

inline constexpr std::array<std::string_view, 8> quantity_names{"x", "y", "z", "vx", "vy", "vz", "mass", "id"};

class ColumnNames {
 public:
  ColumnNames() = default;
  explicit ColumnNames(std::vector<std::string> names);

  // From a list such as "id,mass,x,y,z,_". Throws InputError.
  static ColumnNames parse(std::string_view list);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::optional<std::size_t> operator[](Quantity quantity) const {
    return column_of_.at(static_cast<std::size_t>(quantity));
  }
  [[nodiscard]] bool has_position() const { return (*this)[Quantity::x] && (*this)[Quantity::y]; }
  [[nodiscard]] std::size_t known_count() const;

  // Throws InputError if two columns name the same quantity.
  void require_distinct() const;

  // Takes the units from a row under the header, for the columns whose names have none.
  void add_units(std::span<const std::string_view> cells);

  // Records the units, the defaults used for missing columns, and the columns that are ignored.
  void describe(BodyTable& table) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> units_;  // per column; empty if unknown
  std::array<std::optional<std::size_t>, quantity_names.size()> column_of_;
  std::optional<std::size_t> repeated_;
};

}  // namespace motes
