#include "app/io/formats/table/layout/header_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <compare>

#include "app/io/text/fields.hpp"

namespace polyglow {
namespace {

/// Returns whether the rows start with an index that the header does not name, as R and pandas write it. With
/// spaces as separators, no empty cell shows that.
bool has_unnamed_index(const Line& header, std::span<const Line> rows) {
  if (rows.empty()) return false;
  if (header.text.starts_with('\t') || (header.text.starts_with('"') && rows.front().text.starts_with('"')))
    return true;
  std::vector<double> firsts = column_values(rows, ' ', 0);
  std::ranges::sort(firsts, [](double a, double b) { return std::strong_order(a, b) < 0; });
  return header.text.starts_with(' ') && std::ranges::all_of(firsts, is_whole_number) &&
         std::ranges::adjacent_find(firsts) == firsts.end();
}

/// Returns whether a line between a header and its rows is a part of the header. It may give their units,
/// their types as IPAC and RDB do, or the name of pandas's index.
bool belongs_to_header(const Line& line, const Line& header) {
  if (is_comment(line.text)) return true;
  if (looks_like_row(line.text)) return false;
  const auto is_type = [](const std::string& word) {
    constexpr std::array types{"", "n", "s", "double", "float", "real", "int", "long", "char", "null"};
    return std::ranges::find(types, lower_case(word)) != types.end();
  };
  const Split words = split_line(line.text, line.text.starts_with('|') ? '|' : ' ');
  return std::ranges::all_of(words.fields, is_type) || !unit_readings(line.text).empty() ||
         (header.text.starts_with(' ') && words.fields.size() == 1 && words.numbers == 0);
}

/// Returns a layout with tabs as separators, if the header and all the first rows have equally many. Cells
/// may then be empty or contain spaces.
std::optional<TableLayout> between_tabs(const Line& header, std::span<const Line> rows, std::size_t known) {
  const auto tabs = [](const Line& line) { return std::ranges::count(line.text, '\t'); };
  if (std::ranges::any_of(
          rows, [&](const Line& row) { return !is_comment(row.text) && tabs(row) != tabs(header); }))
    return std::nullopt;
  std::vector<std::string_view> cells;
  split_fields(header.text, '\t', cells);
  Columns columns(std::vector<std::string>(cells.begin(), cells.end()));
  // Two tabs in a row only line the columns up.
  if (columns.known() < known || header.text.find("\t\t") != std::string::npos) return std::nullopt;
  return TableLayout{std::move(columns), '\t'};
}

}  // namespace

TableLayout layout_under_header(std::span<const Line> lines, std::size_t header, std::string_view given) {
  std::vector<Columns> readings = header_readings(lines[header].text);
  std::size_t first = header + 1;
  while (first < lines.size() && belongs_to_header(lines[first], lines[header])) ++first;
  return at_line(lines[header], [&] {
    const std::vector<Split> row =
        row_splits(lines[first < lines.size() && looks_like_row(lines[first].text) ? first : header].text);
    // A row with an error or an empty cell matches no header. In that case, the separator that gives it the
    // most cells is used.
    const auto widest = std::max_element(row.begin(), row.end(), [](const Split& a, const Split& b) {
      return std::pair(a.separator != ' ' && a.fields.size() > 1, a.fields.size()) <
             std::pair(b.separator != ' ' && b.fields.size() > 1, b.fields.size());
    });
    // IPAC has bars only in its header.
    if (lines[header].text.starts_with('|')) {
      for (Columns& bare : header_readings(lines[header].text.substr(1))) readings.push_back(std::move(bare));
    }
    if (has_unnamed_index(lines[header], lines.subspan(first))) {
      // With spaces between cells, an empty last one would hide the index.
      const bool hidden = lines[first].text.ends_with(' ') && lines[first].text.starts_with("0 ");
      const Columns indexed = readings.front().after_unnamed();
      hidden ? readings.assign(1, indexed) : readings.push_back(indexed);
    }
    TableLayout layout =
        between_tabs(lines[header], lines.subspan(first), readings.front().known())
            .value_or(
                matching_layout(readings, row).value_or(TableLayout{readings.front(), widest->separator}));
    if (!given.empty()) layout.columns = Columns::given(given, layout.columns.width());
    for (const Line& line : lines.first(header)) {
      if (looks_like_row(line.text) &&
          split_line(line.text, layout.separator).fields.size() == layout.columns.width())
        throw InputError(
            fmt::format("this header is below the row on line {}; move it to the top", line.number));
    }
    layout.columns.check();
    layout.first_row = first;
    layout.header = lines[header].text;
    return layout;
  });
}

}  // namespace polyglow
