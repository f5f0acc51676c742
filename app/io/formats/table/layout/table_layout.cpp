#include "app/io/formats/table/layout/table_layout.hpp"

#include <algorithm>

#include "app/io/formats/table/layout/header_layout.hpp"
#include "app/io/formats/table/layout/headerless_layout.hpp"
#include "app/io/formats/table/table_comments.hpp"

namespace polyglow {
namespace {

/// Returns the index of the header: the last line of column names that is not a comment, before the first row
/// that follows such a line.
std::optional<std::size_t> find_header(std::span<const Line> lines) {
  std::optional<std::size_t> header;
  for (std::size_t i = 0; i < lines.size() && !(header && looks_like_row(lines[i].text)); ++i) {
    if (!is_comment(lines[i].text) && !header_readings(lines[i].text).empty()) header = i;
  }
  return header;
}

}  // namespace

std::optional<TableLayout> matching_layout(const std::vector<Columns>& readings,
                                           const std::vector<Split>& row) {
  for (const Split& one : row) {
    for (const Columns& columns : readings) {
      if (columns.width() == one.fields.size()) return TableLayout{columns, one.separator};
    }
  }
  return std::nullopt;
}

bool names_another_order(std::string_view line, const Columns& columns) {
  const std::vector<Columns> readings = header_readings(line);
  return std::any_of(readings.begin(), readings.end(), [&](const Columns& named) {
    return named.width() == columns.width() && named.known() == named.width() && named[Field::x] &&
           named[Field::x] != columns[Field::x];
  });
}

TableLayout find_layout(std::span<const Line> lines, std::string_view columns) {
  const auto header = find_header(lines);
  TableLayout layout =
      header ? layout_under_header(lines, *header, columns) : layout_without_header(lines, columns);
  layout.metadata = read_table_comments(lines.first(layout.first_row), layout.columns);
  return layout;
}

}  // namespace polyglow
