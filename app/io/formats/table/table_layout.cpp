#include "app/io/formats/table/table_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <compare>

#include "app/io/formats/table/table_comments.hpp"
#include "app/io/formats/table/table_text.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// The reading and the separator under which a header is as wide as a row.
std::optional<TableLayout> matching(const std::vector<Columns>& readings, const std::vector<Split>& row) {
  for (const Split& one : row) {
    for (const Columns& columns : readings) {
      if (columns.width() == one.fields.size()) return TableLayout{columns, one.separator};
    }
  }
  return std::nullopt;
}

template <typename Action>
auto at_line(const Line& line, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(fmt::format("line {}: {}", line.number, error.what()));
  }
}

[[noreturn]] void fail_without_rows(std::span<const Line> lines) {
  throw InputError(fmt::format(
      "it holds no particles: no row of numbers is among lines 1 to {}; give a snapshot or a table",
      lines.empty() ? 1 : lines.back().number));
}

/// The last line that is a header and no comment, above the first row that follows any such.
std::optional<std::size_t> find_header(std::span<const Line> lines) {
  std::optional<std::size_t> header;
  for (std::size_t i = 0; i < lines.size() && !(header && looks_like_row(lines[i].text)); ++i) {
    if (!is_comment(lines[i].text) && !header_readings(lines[i].text).empty()) header = i;
  }
  return header;
}

/// The values of one column in the first rows, with NaN for any that is no number.
std::vector<double> first_values(std::span<const Line> rows, char separator, std::size_t column) {
  std::vector<double> values;
  for (const Line& line : rows) {
    const Split row = split_line(line.text, separator);
    if (!is_comment(line.text) && column < row.fields.size())
      values.push_back(parse_number(row.fields[column]).value_or(NAN));
  }
  return values;
}

bool is_whole(double value) {
  return value >= 0 && value < 0x1p53 && value == std::trunc(value);
}

/// R and pandas give the column of their rows' names no name of its own. Among spaces, nothing shows that.
bool has_unnamed_index(const Line& header, std::span<const Line> rows) {
  if (rows.empty()) return false;
  if (header.text.starts_with('\t') || (header.text.starts_with('"') && rows.front().text.starts_with('"')))
    return true;
  std::vector<double> firsts = first_values(rows, ' ', 0);
  std::ranges::sort(firsts, [](double a, double b) { return std::strong_order(a, b) < 0; });
  return header.text.starts_with(' ') && std::ranges::all_of(firsts, is_whole) &&
         std::ranges::adjacent_find(firsts) == firsts.end();
}

/// Between a header and its rows may stand their units, their types as IPAC and RDB give them, or the name of
/// pandas's index.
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

/// Tabs part the cells, even empty ones and those with spaces, if the header and all of the first rows have
/// equally many.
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

TableLayout under_header(std::span<const Line> lines, std::size_t header, std::string_view given) {
  std::vector<Columns> readings = header_readings(lines[header].text);
  std::size_t first = header + 1;
  while (first < lines.size() && belongs_to_header(lines[first], lines[header])) ++first;
  return at_line(lines[header], [&] {
    const std::vector<Split> row =
        row_splits(lines[first < lines.size() && looks_like_row(lines[first].text) ? first : header].text);
    // A row with a fault or an empty cell matches nothing. The separator that gives it the most cells is
    // right.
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
            .value_or(matching(readings, row).value_or(TableLayout{readings.front(), widest->separator}));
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

/// Names in a comment, or a line of names that are not known.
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
      auto found = matching(readings, row);
      if (found) found->columns.check();
      if (!found && !readings.empty() && readings.front().known() == readings.front().width()) {
        throw InputError(
            fmt::format("it names {} columns, and the rows have {}; correct it, or use --columns",
                        readings.front().width(), width));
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

/// PeTar may give the place and the velocity of the centre after its step, count and time.
bool is_preamble_size(std::size_t values) {
  return values <= 3 || values == 9;
}

/// A count, and then perhaps a time; or a step, a count and a time. They are on one line or several.
void read_preamble(std::span<const Line> above, TableLayout& layout) {
  std::vector<double> values;
  std::size_t last_line = 0;
  for (const Line& line : above) {
    if (is_comment(line.text) || !unit_readings(line.text).empty()) continue;
    const Split numbers = row_splits(line.text).front();
    if (numbers.numbers < numbers.fields.size()) {
      if (layout.notes.empty())
        layout.notes.push_back(fmt::format("line {} is taken as a title", line.number));
      continue;
    }
    for (const std::string& field : numbers.fields) values.push_back(*parse_number(field));
    last_line = line.number;
  }
  if (values.empty()) return;
  const auto offer = [&](double count, double time) {
    if (is_preamble_size(values.size()) && is_whole(values[0]) && is_whole(count) && std::isfinite(time))
      layout.preambles.push_back({static_cast<std::size_t>(count), time});
  };
  if (values.size() > 2) offer(values[1], values[2]);
  // NEMO has the count of dimensions between the two.
  if (values.size() == 3 && values[1] == 3) offer(values[0], values[2]);
  offer(values[0], values.size() > 1 ? values[1] : 0);
  if (layout.preambles.empty()) {
    throw InputError(fmt::format(
        "line {}: it is neither a row, nor a count and a time; remove it, or start it with #", last_line));
  }
  if (values.size() == 9)
    layout.notes.push_back(fmt::format("the six numbers after the time on line {} are left out", last_line));
}

bool is_preamble(const Split& line, const Split& next) {
  const auto whole = [&](std::size_t i) { return is_whole(parse_number(line.fields[i]).value_or(-1)); };
  return is_preamble_size(line.fields.size()) && next.fields.size() > line.fields.size() && whole(0) &&
         whole(1);
}

/// How many columns the line numbers, as pandas names those of a bare array; or 0.
std::size_t numbered_columns(const Split& line, const Split& next) {
  const std::size_t first = line.fields.front().empty() ? 1 : 0;
  for (std::size_t i = first; i < line.fields.size(); ++i) {
    if (line.fields[i] != std::to_string(i - first)) return 0;
  }
  // Among rows of whole numbers it could be one more.
  const bool differs = std::ranges::any_of(next.fields, [](const std::string& field) {
    return field.find_first_not_of("-0123456789") != std::string::npos;
  });
  return line.separator == ',' || differs ? line.fields.size() - first : 0;
}

/// The first rows may show that the usual order is not theirs.
void check_assumed_masses(std::span<const Line> rows, const TableLayout& layout) {
  const auto values = [&](Field field) {
    return first_values(rows, layout.separator, *layout.columns[field]);
  };
  const auto varies = [](const std::vector<double>& own) {
    return std::ranges::adjacent_find(own, std::not_equal_to()) != own.end();
  };
  const std::vector<double> masses = values(Field::mass);
  const std::vector<double> last = values(layout.columns[Field::vz] ? Field::vz : Field::z);
  if (last.size() < 10) return;
  double place = 0;
  const char* doubt = nullptr;
  if (std::ranges::all_of(masses, [&](double mass) { return mass == place++; }))
    doubt = "the column that would be the mass counts the rows";
  if (varies(masses) && varies(values(layout.columns[Field::vy] ? Field::vy : Field::y)) && !varies(last) &&
      last.front() > 0)
    doubt = "the last one looks like the mass";
  if (doubt != nullptr)
    throw InputError(
        fmt::format("its columns have no names, and {}; give their order with --columns", doubt));
}

TableLayout without_header(std::span<const Line> lines, std::string_view given) {
  const auto row_from = [&](auto start) {
    return std::find_if(start, lines.end(), [](const Line& line) { return looks_like_row(line.text); });
  };
  auto sound = row_from(lines.begin());
  if (sound == lines.end()) fail_without_rows(lines);
  std::vector<Split> row = row_splits(sound->text);
  auto numbering = lines.end();
  std::size_t numbered = 0;
  if (const auto next = row_from(sound + 1); next != lines.end()) {
    std::vector<Split> next_row = row_splits(next->text);
    numbered = numbered_columns(row.front(), next_row.front());
    if (numbered > 0) numbering = sound;
    if (numbered > 0 || is_preamble(row.front(), next_row.front())) {
      sound = next;
      row = std::move(next_row);
    }
  }
  const std::size_t width = row.front().fields.size();
  // A damaged row is no title.
  const auto found = std::find_if(numbered > 0 ? numbering + 1 : lines.begin(), sound, [&](const Line& line) {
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

}  // namespace

bool names_another_order(std::string_view line, const Columns& columns) {
  const std::vector<Columns> readings = header_readings(line);
  return std::any_of(readings.begin(), readings.end(), [&](const Columns& named) {
    return named.width() == columns.width() && named.known() == named.width() && named[Field::x] &&
           named[Field::x] != columns[Field::x];
  });
}

TableLayout find_layout(std::span<const Line> lines, std::string_view columns) {
  const auto header = find_header(lines);
  TableLayout layout = header ? under_header(lines, *header, columns) : without_header(lines, columns);
  layout.facts = read_table_comments(lines.first(layout.first_row), layout.columns);
  return layout;
}

}  // namespace polyglow
