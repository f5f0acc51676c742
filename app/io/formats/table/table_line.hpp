// What one line of a text table could be, under each separator.
#pragma once

#include "app/io/formats/columns/columns.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

struct Line {
  std::size_t number = 0;
  std::string text;
};

/// Spaces come before tabs, so that columns lined up with several tabs are not taken for empty ones.
inline constexpr std::array table_separators{';', '|', ',', ' ', '\t'};

/// A line under one separator.
struct Split {
  char separator = ',';
  std::vector<std::string> fields;
  std::size_t numbers = 0;

  [[nodiscard]] bool mostly_numbers() const { return numbers >= 3 && 2 * numbers >= fields.size(); }
};

Split split_line(std::string_view line, char separator);
/// Under each separator that finds the most numbers.
std::vector<Split> row_splits(std::string_view line);

bool is_comment(std::string_view line);
/// Without the signs that make it a comment, if it is one.
std::string_view uncommented(std::string_view line);
/// Whether it has only spaces, separators and rules.
bool is_blank(std::string_view line);
/// Whether it is mostly numbers, and at least three, under some separator.
bool looks_like_row(std::string_view line);

/// The readings of a line as a header that names at least three fields, of those that name the most.
std::vector<Columns> header_readings(std::string_view line);
/// Its readings as a row of units, at least three of which are known. They have no brackets.
std::vector<std::vector<std::string>> unit_readings(std::string_view line);

/// Returns the values of one column in these rows, with NaN for any that is not a number.
std::vector<double> column_values(std::span<const Line> rows, char separator, std::size_t column);
/// Returns whether a value can be a count or an index.
bool is_whole_number(double value);

/// Calls `action`, and puts the line's number before the message of any InputError.
template <typename Action>
auto at_line(const Line& line, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError("line " + std::to_string(line.number) + ": " + error.what());
  }
}

}  // namespace polyglow
