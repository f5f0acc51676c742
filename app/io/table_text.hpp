// The fields and numbers of a line of a text table.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace polyglow {

/// Splits at `separator`, except within double quotes, and trims spaces and quotes from each field.
/// A space as the separator stands for any run of spaces and tabs.
void split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields);

/// A whole field as a number, in any locale. Takes a decimal comma, a plus sign and Fortran's D exponent.
std::optional<double> parse_number(std::string_view field);

}  // namespace polyglow
