// Which column of a table or an array holds what.
#pragma once

#include "app/io/formats/columns/column_names.hpp"

namespace polyglow {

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
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Empty where none is stated.
  [[nodiscard]] const std::string& unit(std::size_t column) const { return units_[column]; }
  [[nodiscard]] bool has_field(std::size_t column) const;
  [[nodiscard]] bool assumed() const { return assumed_; }
  [[nodiscard]] bool is_given() const { return given_; }
  /// How many of its names it knows.
  [[nodiscard]] std::size_t known() const;
  /// Throws unless they make a particle, in one way only.
  void check() const;

  /// With one more column before them.
  [[nodiscard]] Columns after_unnamed() const;
  /// Gives each column that has no unit the one in its place.
  void add_units(std::span<const std::string> units);
  /// For columns that were named elsewhere: takes the units of the file's own names, and the names of those
  /// that are skipped.
  void add_header(std::span<const std::string> names);

 private:
  void place_field(Field field, std::size_t column);

  std::vector<std::string> names_;
  std::vector<std::string> units_;
  std::array<std::optional<std::size_t>, field_names.size()> places_;
  std::string repeated_;
  bool given_ = false;
  bool assumed_ = false;
};

bool is_skipped_column(std::string_view name);

/// How many names a list for --columns has.
std::size_t count_given_columns(std::string_view list);
/// Whether values of this shape are more likely to have a column for each particle than a row. `given` is as
/// count_given_columns() has it.
bool looks_transposed(std::size_t rows, std::size_t width, std::size_t given);
/// With more columns than this, there is no doubt of it.
inline constexpr std::size_t widest_table = 64;
/// Throws the refusal of such values.
[[noreturn]] void refuse_transposed(std::size_t rows, std::size_t width);

/// A type from its number, a group from its own. Other programs use these columns' names for other things, so
/// other values give nothing.
std::optional<std::uint8_t> category(double value, Field field);

}  // namespace polyglow
