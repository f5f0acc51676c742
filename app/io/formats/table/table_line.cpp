#include "app/io/formats/table/table_line.hpp"

#include <algorithm>
#include <cmath>

#include "app/io/text/fields.hpp"

namespace polyglow {

Split split_line(std::string_view line, char separator) {
  std::vector<std::string_view> parts;
  split_fields(line, separator, parts);
  while (!parts.empty() && parts.back().empty()) parts.pop_back();
  Split result{separator, {}};
  bool in_brackets = false;
  for (const std::string_view part : parts) {
    if (result.numbers > 0 && is_comment(part)) break;
    const bool joins = separator == ' ' && !result.fields.empty() &&
                       (in_brackets || part.starts_with('[') || part.starts_with('('));
    if (joins) {
      result.fields.back().append(in_brackets ? " " : "").append(part);
    } else {
      result.fields.emplace_back(part);
      result.numbers += parse_number(part) ? 1U : 0U;
    }
    // Spaces within brackets do not separate fields, as in "m [1e10 Msun]".
    if (const std::size_t last = part.find_last_of("[]()"); last != std::string_view::npos)
      in_brackets = part[last] == '[' || part[last] == '(';
  }
  return result;
}

std::vector<Split> row_splits(std::string_view line) {
  std::vector<Split> best;
  for (const char separator : table_separators) {
    Split one = split_line(line, separator);
    if (!best.empty() && one.numbers > best.front().numbers) best.clear();
    if (best.empty() || one.numbers == best.front().numbers) best.push_back(std::move(one));
  }
  return best;
}

bool is_comment(std::string_view line) {
  line = trimmed(line, " \t");
  return (line.starts_with('#') && !is_spreadsheet_error(line)) || line.starts_with('%') ||
         line.starts_with('!') || line.starts_with("//");
}

std::string_view uncommented(std::string_view line) {
  return trimmed(line, is_comment(line) ? "#%!/ \t" : " \t");
}

bool is_blank(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"-=+:\x1a") == std::string_view::npos;
}

bool looks_like_row(std::string_view line) {
  if (is_comment(line)) return false;
  const std::vector<Split> splits = row_splits(line);
  return std::any_of(splits.begin(), splits.end(), [](const Split& one) { return one.mostly_numbers(); });
}

std::vector<Columns> header_readings(std::string_view line) {
  line = uncommented(line);
  std::vector<Columns> readings;
  std::size_t most = 0;
  for (const std::string_view text : {line, line.substr(line.find(':') + 1)}) {
    for (const char separator : table_separators) {
      const Split names = split_line(text, separator);
      if (names.mostly_numbers()) continue;
      Columns columns(names.fields);
      // Names of whole vectors, as in "pos vel mass", count only if there is no other word, since a sentence
      // may have them too.
      if (Columns whole(names.fields.size() < field_names.size() ? with_components(names.fields)
                                                                 : std::vector<std::string>());
          whole.known() == whole.width() && whole.known() > columns.known() && whole[Field::mass] &&
          whole[Field::x])
        columns = std::move(whole);
      most = std::max(most, columns.known());
      readings.push_back(std::move(columns));
    }
  }
  std::erase_if(readings, [&](const Columns& one) { return one.known() < std::max<std::size_t>(most, 3); });
  return readings;
}

std::vector<std::vector<std::string>> unit_readings(std::string_view line) {
  line = uncommented(line);
  if (line.starts_with('|')) line.remove_prefix(1);
  std::string bare(line.substr(line.find(':') + 1));
  std::erase_if(bare, [](char c) { return std::string_view("[]()").find(c) != std::string_view::npos; });
  std::vector<std::vector<std::string>> readings;
  for (const char separator : table_separators) {
    Split units = split_line(bare, separator);
    if (std::ranges::count_if(units.fields, is_column_unit) >= 3) readings.push_back(std::move(units.fields));
  }
  return readings;
}

std::vector<double> column_values(std::span<const Line> rows, char separator, std::size_t column) {
  std::vector<double> values;
  for (const Line& line : rows) {
    const Split row = split_line(line.text, separator);
    if (!is_comment(line.text) && column < row.fields.size())
      values.push_back(parse_number(row.fields[column]).value_or(NAN));
  }
  return values;
}

bool is_whole_number(double value) {
  return value >= 0 && value < 0x1p53 && value == std::trunc(value);
}

}  // namespace polyglow
