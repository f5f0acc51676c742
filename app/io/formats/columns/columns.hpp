// Which column of a table or an array holds what.
#pragma once

#include "app/io/formats/columns/column_names.hpp"

namespace polyglow {

/// Maps the columns of a table to the fields of a particle. Failures are InputErrors, without the file's name
/// or line.
class Columns {
 public:
  /// Takes the names of a header, in any case, in their common spellings, and with units in brackets.
  explicit Columns(std::span<const std::string> names);
  /// Takes the user's list from ReadOptions::columns, which may leave out the mass and the last columns.
  static Columns given(std::string_view list, std::size_t width);
  /// Assumes the usual order: perhaps an id, then the mass, the position and perhaps the velocity.
  static Columns usual(std::size_t width);

  [[nodiscard]] const std::optional<std::size_t>& operator[](Field field) const {
    return places_.at(static_cast<std::size_t>(field));
  }
  [[nodiscard]] std::size_t width() const { return names_.size(); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Returns a column's name or, if it has none, such as "column 3". A name that an earlier column has gets
  /// that too.
  [[nodiscard]] std::string label(std::size_t column) const;
  /// Returns a column's unit, which is empty if none is stated.
  [[nodiscard]] const std::string& unit(std::size_t column) const { return units_[column]; }
  [[nodiscard]] bool has_field(std::size_t column) const;
  [[nodiscard]] bool assumed() const { return assumed_; }
  [[nodiscard]] bool is_given() const { return given_; }
  /// Returns how many of the columns are fields.
  [[nodiscard]] std::size_t known() const;
  /// Throws if a field that a particle needs is missing, or if any field is named twice.
  void check() const;

  /// Returns a copy with an unnamed column added at the front.
  [[nodiscard]] Columns after_unnamed() const;
  /// Gives each column that has no unit the one at the same index of `units`.
  void add_units(std::span<const std::string> units);
  /// Adds what the file's own header says to columns that were named elsewhere: their units, and the names of
  /// those that are skipped.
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

/// Returns how many columns the text of ReadOptions::columns names.
std::size_t count_given_columns(std::string_view list);
/// Returns whether values of this shape more likely have a column for each particle than a row. `given` comes
/// from count_given_columns().
bool looks_transposed(std::size_t rows, std::size_t width, std::size_t given);
/// A few rows with more columns than this are certainly transposed.
inline constexpr std::size_t widest_table = 64;
/// Throws the InputError that asks the user to transpose the values.
[[noreturn]] void refuse_transposed(std::size_t rows, std::size_t width);

/// Converts a value to the number of a type or a group. Other programs use these columns' names for other
/// things, so a value that is out of range gives nothing.
std::optional<std::uint8_t> category(double value, Field field);

}  // namespace polyglow
