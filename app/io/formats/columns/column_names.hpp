// Works out the field, and perhaps the unit, from the name of a column or an array.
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
  std::string word;  ///< It has only lower-case letters and digits.
  std::string unit;
};

/// Splits a name from its unit. "X [kpc]", "x_kpc" and "x/kpc" give the same result. In "pos[0]" the brackets
/// hold an axis, not a unit.
ColumnName parse_column_name(std::string_view text);

/// Returns the field that ColumnName::word stands for. Numbered axes count from `first_digit`.
std::optional<Field> field_for(std::string_view word, char first_digit);
/// Returns Field::x or Field::vx for the name of a whole vector, such as "pos".
std::optional<Field> vector_named(std::string_view word);

/// Removes the columns' own numbers, as in "x(3)" or "3:x", if all the names have them.
std::vector<std::string> without_numbering(std::span<const std::string> names);
/// Replaces each name of a whole vector by the names of its three components.
std::vector<std::string> with_components(std::span<const std::string> names);

struct ColumnUnit {
  double cgs = 1;
  bool per_h = false;

  bool operator==(const ColumnUnit&) const = default;
};
std::optional<ColumnUnit> column_unit(std::string_view text, Dimension dimension);
/// Returns whether the text is a unit of length, mass or velocity.
bool is_column_unit(std::string_view text);

}  // namespace polyglow
