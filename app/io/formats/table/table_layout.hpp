// How a text table is laid out, found from its first lines.
#pragma once

#include "app/io/formats/columns/table_metadata.hpp"
#include "app/io/formats/table/table_line.hpp"

namespace polyglow {

/// One reading of the numbers above the rows, as N-body codes write them.
struct Preamble {
  std::size_t count = 0;
  double time = 0;
};

struct TableLayout {
  Columns columns;
  char separator = ',';
  std::size_t first_row = 0;  ///< Among the lines.
  std::string header{};       ///< Tables that were joined repeat it.
  /// The likeliest first. The one that counts the rows holds.
  std::vector<Preamble> preambles{};
  TableMetadata metadata{};
  std::vector<std::string> notes{};
};

/// Returns the layout under which one of the readings of a header is as wide as one of the splits of a row.
std::optional<TableLayout> matching_layout(const std::vector<Columns>& readings,
                                           const std::vector<Split>& row);

/// Whether it is a header as wide as these columns, with their fields in other places.
bool names_another_order(std::string_view line, const Columns& columns);

/// `lines` are not blank. `columns` is as in ReadOptions. Throws InputError with the line.
TableLayout find_layout(std::span<const Line> lines, std::string_view columns);

}  // namespace polyglow
