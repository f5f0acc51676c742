#pragma once

#include "app/io/formats/table/layout/table_layout.hpp"

namespace polyglow {

/// Returns whether a line of numbers is a preamble, such as a count and a time, and not the first row. `next`
/// is the line of numbers after it.
bool is_preamble(const Split& line, const Split& next);

/// Adds to the layout the possible readings of the numbers above the rows. They are a count and perhaps a
/// time, or a step, a count and a time, on one line or several. Throws InputError if they are neither.
void read_preamble(std::span<const Line> above, TableLayout& layout);

}  // namespace polyglow
