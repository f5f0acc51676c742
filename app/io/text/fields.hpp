// The fields and numbers of a line of a text table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace polyglow {

std::string_view trimmed(std::string_view text, std::string_view padding = " \t\"");

/// Splits at `separator`, except within double quotes, and trims spaces and quotes from each field.
/// A space as the separator stands for any run of spaces and tabs.
/// A quote counts only in a field that starts with one. Returns false if one is left open.
bool split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields);

/// Returns the text of a field that split_fields() found in that line. Two quotes within quotes stand for
/// one.
std::string field_text(std::string_view line, std::string_view field);

/// Parses a whole field as a number, whatever the locale. It accepts a decimal comma, a plus sign and
/// Fortran's D exponent.
std::optional<double> parse_number(std::string_view field);

/// Parses a whole field as a 64-bit integer. One from 2^63 up wraps around, and sets `is_unsigned`.
std::optional<std::int64_t> parse_id(std::string_view field, bool& is_unsigned);
std::string id_text(std::int64_t id, bool is_unsigned);

/// Returns whether the text starts with "#N/A" or the like, which is not a comment.
bool is_spreadsheet_error(std::string_view text);

}  // namespace polyglow
