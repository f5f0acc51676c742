// What the name of a column or an array says: its field, and perhaps its unit.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "compute/model/units/physical_units.hpp"

namespace polyglow {

enum class Field : std::uint8_t { id, mass, x, y, z, vx, vy, vz, type, group, softening };
inline constexpr std::array<std::string_view, 11> field_names{"id", "mass", "x",    "y",     "z",        "vx",
                                                              "vy", "vz",   "type", "group", "softening"};

constexpr std::string_view name_of(Field field) {
  return field_names.at(static_cast<std::size_t>(field));
}

constexpr Field after(Field field, std::size_t places) {
  return static_cast<Field>(static_cast<std::size_t>(field) + places);
}

struct ColumnName {
  std::string word;  ///< Lower-case letters and digits.
  std::string unit;
};

/// "X [kpc]", "x_kpc" and "x/kpc" are one name. In "pos[0]" the brackets hold an axis.
ColumnName parse_column_name(std::string_view text);

/// Axes that are numbers count from `first_digit`.
std::optional<Field> field_for(std::string_view word, char first_digit);
/// Field::x or Field::vx, for the name of a whole vector, such as "pos".
std::optional<Field> vector_named(std::string_view word);

/// Without the columns' own numbers, if all have them: "x(3)", "3:x".
std::vector<std::string> without_numbering(std::span<const std::string> names);
/// With three names for each that is a whole vector's.
std::vector<std::string> with_components(std::span<const std::string> names);

struct ColumnUnit {
  double cgs = 1;
  bool per_h = false;

  bool operator==(const ColumnUnit&) const = default;
};
std::optional<ColumnUnit> column_unit(std::string_view text, Dimension dimension);
/// Whether it is a unit of length, mass or velocity.
bool is_column_unit(std::string_view text);

}  // namespace polyglow
