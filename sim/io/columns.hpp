#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the names of a table's columns, or of a PLY file's properties, mean.
namespace motes {

enum class Quantity : std::uint8_t { x, y, z, vx, vy, vz, mass, id };

inline constexpr std::array<std::string_view, 8> quantity_names{"x", "y", "z", "vx", "vy", "vz", "mass", "id"};

// Such as "[m]", "km/s" or "(kg)".
bool is_unit(std::string_view text);

class ColumnNames {
 public:
  ColumnNames() = default;
  explicit ColumnNames(std::vector<std::string> names);

  // From a list such as "id,mass,x,y,z,_". Throws InputError.
  static ColumnNames parse(std::string_view list);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::optional<std::size_t> operator[](Quantity quantity) const {
    return places_.at(static_cast<std::size_t>(quantity));
  }
  [[nodiscard]] bool has_position() const { return (*this)[Quantity::x] && (*this)[Quantity::y]; }
  [[nodiscard]] std::size_t known_count() const;

  // Throws InputError if two names mean the same.
  void require_distinct() const;

  // Adds what is assumed for missing columns, and which others are passed over.
  void add_notes(std::vector<std::string>& notes) const;

 private:
  std::vector<std::string> names_;
  std::array<std::optional<std::size_t>, quantity_names.size()> places_;
  std::optional<std::size_t> repeated_;
};

}  // namespace motes
