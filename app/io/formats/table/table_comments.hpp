// What the lines above a table's rows say of units, G and the time.
#pragma once

#include "app/io/formats/columns/table_metadata.hpp"
#include "app/io/formats/table/table_line.hpp"

namespace polyglow {

/// Gives the columns the units that those lines have for each, and returns what they say of the whole table.
TableMetadata read_table_comments(std::span<const Line> above, Columns& columns);

/// Returns the names from a list that has a comment for each column, such as "# 2 x [kpc]" or "# Column 2:
/// x".
std::vector<std::string> names_in_list(std::span<const Line> above);

/// Returns the time in a comment such as "# time: 2.5".
std::optional<double> time_in_comment(std::string_view line);

/// Comments may describe the columns in words, which are too free to rely on. But if they contradict the
/// assumed order, this throws InputError with the line.
void check_described_order(std::span<const Line> above, const Columns& assumed);

}  // namespace polyglow
