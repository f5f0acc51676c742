#include "app/io/formats/table/layout/headerless_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/io/formats/table/layout/preamble.hpp"
#include "app/io/formats/table/table_comments.hpp"
#include "app/io/text/fields.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

[[noreturn]] void fail_without_rows(std::span<const Line> lines) {
  throw InputError(fmt::format(
      "it holds no particles: no row of numbers is among lines 1 to {}; give a snapshot or a table",
      lines.empty() ? 1 : lines.back().number));
}

/// Returns the layout if comments above the rows name the columns. Throws if a line there has names that are
/// not known.
std::optional<TableLayout> names_above(std::span<const Line> above, const std::vector<Split>& row) {
  const std::size_t width = row.front().fields.size();
  if (const Columns listed(names_in_list(above)); listed.width() == width && listed.known() >= 3) {
    listed.check();
    return TableLayout{listed, row.front().separator};
  }
  for (std::size_t i = above.size(); i-- > 0;) {
    const Line& line = above[i];
    if (header_readings(line.text).empty() && !unit_readings(line.text).empty()) continue;
    auto layout = at_line(line, [&] {
      const std::vector<Columns> readings = header_readings(line.text);
      auto found = matching_layout(readings, row);
      if (found) found->columns.check();
      if (!found && !readings.empty() && readings.front().known() == readings.front().width()) {
        throw InputError(fmt::format("it names {} columns, and the rows have {}; correct it, or use {}",
                                     readings.front().width(), width, option_name("columns")));
      }
      const Split names = split_line(line.text, row.front().separator);
      if (!found && !is_comment(line.text) && names.numbers == 0 && names.fields.size() == width)
        Columns(names.fields).check();
      return found;
    });
    if (layout) return layout;
  }
  return std::nullopt;
}

/// Returns how many columns the line numbers from 0, as pandas labels those of a bare array, or 0 if it does
/// not.
std::size_t numbered_columns(const Split& line, const Split& next) {
  const std::size_t first = line.fields.front().empty() ? 1 : 0;
  for (std::size_t i = first; i < line.fields.size(); ++i) {
    if (line.fields[i] != std::to_string(i - first)) return 0;
  }
  // If the next row has only whole numbers, this line could be a row too.
  const bool differs = std::ranges::any_of(next.fields, [](const std::string& field) {
    return field.find_first_not_of("-0123456789") != std::string::npos;
  });
  return line.separator == ',' || differs ? line.fields.size() - first : 0;
}

/// Throws if the first rows suggest that the columns are not in the usual order.
void check_assumed_masses(std::span<const Line> rows, const TableLayout& layout) {
  const auto values = [&](Field field) {
    return column_values(rows, layout.separator, *layout.columns[field]);
  };
  const auto varies = [](const std::vector<double>& own) {
    return std::ranges::adjacent_find(own, std::not_equal_to()) != own.end();
  };
  const std::vector<double> masses = values(Field::mass);
  const std::vector<double> last = values(layout.columns[Field::vz] ? Field::vz : Field::z);
  if (last.size() < 10) return;
  double place = 0;
  const char* reason = nullptr;
  if (std::ranges::all_of(masses, [&](double mass) { return mass == place++; }))
    reason = "the column that would be the mass counts the rows";
  if (varies(masses) && varies(values(layout.columns[Field::vy] ? Field::vy : Field::y)) && !varies(last) &&
      last.front() > 0)
    reason = "the last one looks like the mass";
  if (reason != nullptr)
    throw InputError(fmt::format("its columns have no names, and {}; give their order with {}", reason,
                                 option_name("columns")));
}

}  // namespace

TableLayout layout_without_header(std::span<const Line> lines, std::string_view given) {
  const auto row_from = [&](auto start) {
    return std::find_if(start, lines.end(), [](const Line& line) { return looks_like_row(line.text); });
  };
  auto first_row = row_from(lines.begin());
  if (first_row == lines.end()) fail_without_rows(lines);
  std::vector<Split> row = row_splits(first_row->text);
  auto numbering = lines.end();
  std::size_t numbered = 0;
  if (const auto next = row_from(first_row + 1); next != lines.end()) {
    std::vector<Split> next_row = row_splits(next->text);
    numbered = numbered_columns(row.front(), next_row.front());
    if (numbered > 0) numbering = first_row;
    if (numbered > 0 || is_preamble(row.front(), next_row.front())) {
      first_row = next;
      row = std::move(next_row);
    }
  }
  const std::size_t width = row.front().fields.size();
  // A damaged row above the first good one must be reported, and not taken for a title.
  const auto found =
      std::find_if(numbered > 0 ? numbering + 1 : lines.begin(), first_row, [&](const Line& line) {
        const Split own = split_line(line.text, row.front().separator);
        return !is_comment(line.text) && own.fields.size() == width &&
               (own.numbers > 1 || parse_number(own.fields.front()));
      });
  const std::span above(lines.begin(), std::min(found, numbering));
  std::optional<TableLayout> layout = given.empty() ? names_above(above, row) : std::nullopt;
  if (!layout) {
    const auto rows = static_cast<std::size_t>(
        std::count_if(found, lines.end(), [](const Line& line) { return !is_comment(line.text); }));
    if (looks_transposed(rows, width, count_given_columns(given)) && (!given.empty() || width > widest_table))
      refuse_transposed(rows, width);
    layout = at_line(*found, [&] {
      // pandas's index serves as the id, unless there is one.
      const bool indexed = width == numbered + 1 && numbered != 4 && numbered != 7;
      const Columns columns = !given.empty() ? Columns::given(given, width)
                              : indexed      ? Columns::usual(numbered).after_unnamed()
                                             : Columns::usual(width);
      columns.check();
      return TableLayout{columns, row.front().separator};
    });
  }
  layout->first_row = static_cast<std::size_t>(found - lines.begin());
  if (layout->columns.assumed()) {
    check_described_order(above, layout->columns);
    check_assumed_masses(lines.subspan(layout->first_row), *layout);
  }
  read_preamble(above, *layout);
  if (numbered > 0)
    layout->notes.push_back(
        fmt::format("line {} numbers the columns, and is not taken as a particle", numbering->number));
  return *layout;
}

}  // namespace polyglow
