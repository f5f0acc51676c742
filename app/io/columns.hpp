// Which column of a table or an array holds what.
#pragma once

#include <span>

#include "app/io/loaded.hpp"

namespace polyglow {

enum class Field : std::uint8_t { id, mass, x, y, z, vx, vy, vz, type, group, softening };
inline constexpr std::array<std::string_view, 11> field_names{"id", "mass", "x",    "y",     "z",        "vx",
                                                              "vy", "vz",   "type", "group", "softening"};

constexpr std::string_view name_of(Field field) {
  return field_names.at(static_cast<std::size_t>(field));
}

/// Faults are InputErrors, without the file's name or line.
class Columns {
 public:
  /// From a header: any case, common spellings, and units in brackets.
  explicit Columns(std::span<const std::string> names);
  /// From --columns, which may leave out the mass and the last columns.
  static Columns given(std::string_view list, std::size_t width);
  /// Mass, position and perhaps velocity, perhaps after an id.
  static Columns usual(std::size_t width);

  [[nodiscard]] const std::optional<std::size_t>& operator[](Field field) const {
    return places_.at(static_cast<std::size_t>(field));
  }
  [[nodiscard]] std::size_t width() const { return names_.size(); }
  [[nodiscard]] bool assumed() const { return assumed_; }
  /// How many of its names it knows.
  [[nodiscard]] std::size_t known() const;
  /// Throws unless they make a particle, in one way only.
  void check() const;

  /// With one more column before them.
  [[nodiscard]] Columns after_unnamed() const;
  /// Takes a row of units, if that is what these are.
  bool take_units(std::span<const std::string> row);
  /// Gives the particles what the columns lack, and notes what was assumed.
  void finish(Loaded& loaded) const;

 private:
  [[nodiscard]] std::optional<double> unit_of(Field first, std::size_t count, Dimension dimension) const;

  std::vector<std::string> names_;
  std::vector<std::string> units_;
  std::array<std::optional<std::size_t>, field_names.size()> places_;
  std::string repeated_;
  bool given_ = false;
  bool assumed_ = false;
};

/// A type from its number, a group from its own. Other programs use these columns' names for other things, so
/// other values give nothing.
std::optional<std::uint8_t> category(double value, Field field);

}  // namespace polyglow
