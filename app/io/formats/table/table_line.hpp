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

/// A line that has been split at one separator.
struct Split {
  char separator = ',';
  std::vector<std::string> fields;
  std::size_t numbers = 0;

  [[nodiscard]] bool mostly_numbers() const { return numbers >= 3 && 2 * numbers >= fields.size(); }
};

Split split_line(std::string_view line, char separator);
/// Returns the line's splits for the separators that find the most numbers.
std::vector<Split> row_splits(std::string_view line);

bool is_comment(std::string_view line);
/// Returns the line without the signs that make it a comment, if it is one.
std::string_view uncommented(std::string_view line);
/// Returns whether the line has only spaces, separators and horizontal rules.
bool is_blank(std::string_view line);
/// Returns whether, for some separator, at least three fields and at least half of them are numbers.
bool looks_like_row(std::string_view line);

/// Returns the ways to read the line as a header that name the most fields, provided that they name at least
/// three.
std::vector<Columns> header_readings(std::string_view line);
/// Returns the ways to read the line as a row of units, at least three of which are known. Brackets are
/// removed.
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
