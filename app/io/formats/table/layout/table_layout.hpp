// How a text table is laid out, found from its first lines.
#pragma once

#include "app/io/formats/columns/table_metadata.hpp"
#include "app/io/formats/table/table_line.hpp"

namespace polyglow {

/// One interpretation of the numbers that N-body codes write above the rows.
struct Preamble {
  std::size_t count = 0;
  double time = 0;
};

struct TableLayout {
  Columns columns;
  char separator = ',';
  std::size_t first_row = 0;  ///< An index into the lines given to find_layout().
  std::string header{};       ///< The header's text, which concatenated tables repeat among the rows.
  /// The likeliest comes first. The one whose count matches the rows is used.
  std::vector<Preamble> preambles{};
  TableMetadata metadata{};
  std::vector<std::string> notes{};
};

/// Returns the layout under which one of the readings of a header is as wide as one of the splits of a row.
std::optional<TableLayout> matching_layout(const std::vector<Columns>& readings,
                                           const std::vector<Split>& row);

/// Returns whether the line is a header as wide as these columns, but with the fields in other places.
bool names_another_order(std::string_view line, const Columns& columns);

/// Finds the layout from a table's first lines, none of which may be blank. `columns` is
/// ReadOptions::columns. Throws InputError with the line's number.
TableLayout find_layout(std::span<const Line> lines, std::string_view columns);

}  // namespace polyglow
