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

  // Recognises the usual spellings, such as pos_x, x [km], Points:0 and velocity_1.
  explicit ColumnNames(std::vector<std::string> names);

  // Recognises only `quantity_names`, for a format whose names are fixed.
  static ColumnNames exact(std::vector<std::string> names);

  // From a list such as "id,mass,x,y,z,_". Throws InputError.
  static ColumnNames parse(std::string_view list);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::optional<std::size_t> operator[](Quantity quantity) const {
    return column_of_.at(static_cast<std::size_t>(quantity));
  }
  [[nodiscard]] bool has_position() const { return (*this)[Quantity::x] && (*this)[Quantity::y]; }
  [[nodiscard]] std::size_t known_count() const;
  [[nodiscard]] bool is_used(std::size_t column) const;

  // Why the names are ambiguous, for example because two mean the same. Empty if they are not.
  [[nodiscard]] const std::string& conflict() const { return conflict_; }

  // Throws InputError if there is a conflict.
  void require_distinct() const;

  // Takes the units from a row under the header, for the columns whose names have none.
  void add_units(std::span<const std::string_view> cells);

  // Records the units, the defaults used for missing columns, and the columns that are ignored.
  void describe(BodyTable& table) const;

 private:
  void assign(std::size_t quantity, std::size_t column);
  void assign_components(std::size_t first_quantity, std::string_view stem,
                         std::vector<std::pair<int, std::size_t>> numbered_columns);
  void describe_units(BodyTable& table) const;

  std::vector<std::string> names_;
  std::vector<std::string> units_;  // per column; empty if unknown
  std::array<std::optional<std::size_t>, quantity_names.size()> column_of_;
  std::string conflict_;
  std::vector<std::string> assumptions_;
  bool has_rivals_ = false;  // an ignored column also names a quantity, as x_km does next to x
};

}  // namespace motes
