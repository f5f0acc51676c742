#include "app/io/table_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/io/table_text.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// Spaces come before tabs, so that columns lined up with several tabs are not taken for empty ones.
constexpr std::array separators{';', '|', ',', ' ', '\t'};

/// A line under one separator.
struct Split {
  char separator = ',';
  std::vector<std::string> fields;
  std::size_t numbers = 0;

  [[nodiscard]] bool mostly_numbers() const { return numbers >= 3 && 2 * numbers >= fields.size(); }
};

Split split(std::string_view line, char separator) {
  std::vector<std::string_view> parts;
  split_fields(line, separator, parts);
  while (!parts.empty() && parts.back().empty()) parts.pop_back();
  Split result{separator, {}};
  for (const std::string_view part : parts) {
    if (result.numbers > 0 && is_comment(part)) break;
    if (separator == ' ' && !result.fields.empty() && (part.starts_with('[') || part.starts_with('('))) {
      result.fields.back() += part;
      continue;
    }
    result.fields.emplace_back(part);
    result.numbers += parse_number(part) ? 1U : 0U;
  }
  return result;
}

/// Under each separator that finds the most numbers.
std::vector<Split> row_splits(std::string_view line) {
  std::vector<Split> best;
  for (const char separator : separators) {
    Split one = split(line, separator);
    if (!best.empty() && one.numbers > best.front().numbers) best.clear();
    if (best.empty() || one.numbers == best.front().numbers) best.push_back(std::move(one));
  }
  return best;
}

/// The readings of a line as a header that names at least three fields, those that name the most first.
std::vector<Columns> header_readings(std::string_view line) {
  line = trimmed(line, " \t");
  if (is_comment(line)) line = trimmed(line, "#%!/ \t");
  std::vector<Columns> readings;
  for (const std::string_view text : {line, line.substr(line.find(':') + 1)}) {
    for (const char separator : separators) {
      const Split names = split(text, separator);
      if (Columns columns(names.fields); columns.known() >= 3 && !names.mostly_numbers())
        readings.push_back(std::move(columns));
    }
  }
  std::stable_sort(readings.begin(), readings.end(),
                   [](const Columns& a, const Columns& b) { return a.known() > b.known(); });
  std::erase_if(readings, [most = readings.empty() ? 0 : readings.front().known()](const Columns& one) {
    return one.known() < most;
  });
  return readings;
}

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

TableLayout under_header(std::span<const Line> lines, std::size_t header, std::string_view given) {
  std::vector<Columns> readings = header_readings(lines[header].text);
  const auto takes_units = [&](const Line& line) {
    bool taken = false;
    for (Columns& columns : readings) {
      for (const char separator : separators)
        taken = columns.take_units(split(line.text, separator).fields) || taken;
    }
    return taken;
  };
  std::size_t first = header + 1;
  while (first < lines.size() &&
         (is_comment(lines[first].text) || (!looks_like_row(lines[first].text) && takes_units(lines[first]))))
    ++first;
  return at_line(lines[header], [&] {
    const std::vector<Split> row =
        row_splits(lines[first < lines.size() && looks_like_row(lines[first].text) ? first : header].text);
    // A row with a fault or an empty cell matches nothing. The separator that gives it the most cells is
    // right.
    const auto widest = std::max_element(row.begin(), row.end(), [](const Split& a, const Split& b) {
      return std::pair(a.separator != ' ' && a.fields.size() > 1, a.fields.size()) <
             std::pair(b.separator != ' ' && b.fields.size() > 1, b.fields.size());
    });
    // R leaves the column of its rows' names out of the header.
    if (first < lines.size() && lines[first].text.starts_with('"') && lines[header].text.starts_with('"'))
      readings.push_back(readings.front().after_unnamed());
    TableLayout layout = matching(readings, row).value_or(TableLayout{readings.front(), widest->separator});
    if (!given.empty()) layout.columns = Columns::given(given, layout.columns.width());
    for (const Line& line : lines.first(header)) {
      if (looks_like_row(line.text) &&
          split(line.text, layout.separator).fields.size() == layout.columns.width())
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
  for (std::size_t i = above.size(); i-- > 0;) {
    const Line& line = above[i];
    auto layout = at_line(line, [&] {
      const std::vector<Columns> readings = header_readings(line.text);
      auto found = matching(readings, row);
      if (found) found->columns.check();
      if (!found && !readings.empty() && readings.front().known() == readings.front().width()) {
        throw InputError(
            fmt::format("it names {} columns, and the rows have {}; correct it, or use --columns",
                        readings.front().width(), width));
      }
      const Split names = split(line.text, row.front().separator);
      if (!found && !is_comment(line.text) && names.numbers == 0 && names.fields.size() == width)
        Columns(names.fields).check();
      return found;
    });
    if (layout) return layout;
  }
  return std::nullopt;
}

/// Comments may describe the columns in words. Those are too free to follow, but an order that they
/// contradict is not assumed.
void check_described_order(std::span<const Line> above, const Columns& assumed) {
  std::vector<std::string_view> order;
  std::size_t first_line = 0;
  for (const Line& line : above) {
    std::string letters = lower_case(line.text);
    std::replace_if(
        letters.begin(), letters.end(), [](char c) { return (c < 'a' || c > 'z') && c != '_' && c != '/'; },
        ' ');
    for (const std::string& word : split(letters, ' ').fields) {
      const Columns one({&word, 1});
      for (const Field field : {Field::mass, Field::x, Field::y, Field::z, Field::vx, Field::vy, Field::vz}) {
        if (!one[field] || std::find(order.begin(), order.end(), name_of(field)) != order.end()) continue;
        if (order.empty()) first_line = line.number;
        order.push_back(name_of(field));
      }
    }
  }
  const std::size_t fields = assumed[Field::vx] ? 7 : 4;
  if (order.size() < fields - 1 || std::find(order.begin(), order.end(), "z") == order.end()) return;
  const auto usual =
      std::span(field_names).subspan(order.size() < fields && order.front() != "mass" ? 2 : 1, order.size());
  if (std::equal(order.begin(), order.end(), usual.begin())) return;
  throw InputError(
      fmt::format("line {}: the text from here names {}, which is not the usual order; give the columns' "
                  "order with --columns",
                  first_line, fmt::join(order, ",")));
}

/// A count, and then perhaps a time, on one line or two.
void read_preamble(std::span<const Line> above, TableLayout& layout) {
  std::vector<double> values;
  for (const Line& line : above) {
    if (is_comment(line.text)) continue;
    const Split numbers = row_splits(line.text).front();
    if (numbers.numbers < numbers.fields.size()) {
      if (layout.notes.empty())
        layout.notes.push_back(fmt::format("line {} is taken as a title", line.number));
      continue;
    }
    for (const std::string& field : numbers.fields) values.push_back(*parse_number(field));
    const bool counts =
        values.empty() || (values[0] >= 0 && values[0] < 0x1p53 && values[0] == std::trunc(values[0]));
    if (!counts || values.size() > 2 || (values.size() == 2 && !std::isfinite(values[1]))) {
      throw InputError(
          fmt::format("line {}: it is neither a row, nor a count and a time; remove it, or start it with #",
                      line.number));
    }
  }
  if (!values.empty()) layout.count = static_cast<std::size_t>(values[0]);
  if (values.size() == 2) layout.time = values[1];
}

/// As pandas names the columns of a bare array.
bool counts_columns(const Split& row) {
  const std::size_t first = row.fields.front().empty() ? 1 : 0;
  for (std::size_t i = first; i < row.fields.size(); ++i) {
    if (row.fields[i] != std::to_string(i - first)) return false;
  }
  return row.separator == ',';
}

TableLayout without_header(std::span<const Line> lines, std::string_view given) {
  const auto sound =
      std::find_if(lines.begin(), lines.end(), [](const Line& line) { return looks_like_row(line.text); });
  if (sound == lines.end()) fail_without_rows(lines);
  const std::vector<Split> row = row_splits(sound->text);
  // A damaged row is no title.
  const auto found = std::find_if(lines.begin(), sound, [&](const Line& line) {
    const Split own = split(line.text, row.front().separator);
    return !is_comment(line.text) && own.fields.size() == row.front().fields.size() &&
           (own.numbers > 1 || parse_number(own.fields.front()));
  });
  const std::span above(lines.begin(), found);
  std::optional<TableLayout> layout = given.empty() ? names_above(above, row) : std::nullopt;
  if (!layout) {
    layout = at_line(*found, [&] {
      const std::size_t width = row.front().fields.size();
      const Columns columns = given.empty() ? Columns::usual(width) : Columns::given(given, width);
      columns.check();
      return TableLayout{columns, row.front().separator};
    });
  }
  if (layout->columns.assumed()) check_described_order(above, layout->columns);
  read_preamble(above, *layout);
  layout->first_row = above.size();
  if (found == sound && counts_columns(row.front())) {
    layout->notes.push_back(
        fmt::format("line {} numbers the columns, and is not taken as a particle", found->number));
    ++layout->first_row;
  }
  return *layout;
}

}  // namespace

bool is_comment(std::string_view line) {
  line = trimmed(line, " \t");
  return (line.starts_with('#') && !is_spreadsheet_error(line)) || line.starts_with('%') ||
         line.starts_with('!') || line.starts_with("//");
}

bool is_blank(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"-=+:\x1a") == std::string_view::npos;
}

bool looks_like_row(std::string_view line) {
  if (is_comment(line)) return false;
  const std::vector<Split> splits = row_splits(line);
  return std::any_of(splits.begin(), splits.end(), [](const Split& one) { return one.mostly_numbers(); });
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
  return header ? under_header(lines, *header, columns) : without_header(lines, columns);
}

}  // namespace polyglow
