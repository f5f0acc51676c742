#pragma once

#include "app/io/formats/table/layout/table_layout.hpp"

namespace polyglow {

/// Finds the layout of a table that has no line of column names. The order comes from `given`, which is
/// ReadOptions::columns, or from the comments, or else is the usual one.
TableLayout layout_without_header(std::span<const Line> lines, std::string_view given);

}  // namespace polyglow
