#pragma once

#include "app/io/formats/table/layout/table_layout.hpp"

namespace polyglow {

/// Finds the layout of a table that has a line of column names, at index `header`. `given` is
/// ReadOptions::columns.
TableLayout layout_under_header(std::span<const Line> lines, std::size_t header, std::string_view given);

}  // namespace polyglow
