// How a text table is laid out, found from its first lines.
#pragma once

#include "app/io/columns.hpp"

namespace polyglow {

struct Line {
  std::size_t number = 0;
  std::string text;
};

struct TableLayout {
  Columns columns;
  char separator = ',';
  std::size_t first_row = 0;           ///< Among the lines.
  std::string header{};                ///< Tables that were joined repeat it.
  std::optional<std::size_t> count{};  ///< From a line above the rows, as N-body codes write it.
  double time = 0;                     ///< Likewise.
  std::vector<std::string> notes{};
};

bool is_comment(std::string_view line);
/// Whether it has only spaces, separators and rules.
bool is_blank(std::string_view line);
/// Whether it is mostly numbers, and at least three, under some separator.
bool looks_like_row(std::string_view line);

/// Whether it is a header as wide as these columns, with their fields in other places.
bool names_another_order(std::string_view line, const Columns& columns);

/// `lines` are not blank. `columns` is as in ReadOptions. Throws InputError with the line.
TableLayout find_layout(std::span<const Line> lines, std::string_view columns);

}  // namespace polyglow
