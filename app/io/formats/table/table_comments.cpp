#include "app/io/formats/table/table_comments.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/io/formats/table/comment_parser.hpp"
#include "app/io/text/fields.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

using Words = std::vector<std::string>;

/// Astropy's header is YAML, with an entry for each column under "datatype:".
Words ecsv_units(std::span<const Line> above) {
  Words entries;
  bool inside = false;
  for (const Line& line : above) {
    if (line.text.starts_with("# -") && inside) entries.emplace_back();
    if (!line.text.starts_with("# -") && !line.text.starts_with("#  "))
      inside = line.text.starts_with("# datatype:");
    if (inside && !entries.empty()) entries.back().append(line.text, 1).append(",");
  }
  Words units;
  units.reserve(entries.size());
  for (const std::string& entry : entries) {
    const std::size_t start = std::min(entry.find(" unit: "), entry.size());
    const std::string_view rest = std::string_view(entry).substr(std::min(start + 7, entry.size()));
    units.emplace_back(trimmed(rest.substr(0, rest.find_first_of(",}")), " \"'"));
  }
  return units;
}

/// Takes the units from a line that has a name or a unit for each column, and returns whether it is such a
/// line. A leading index column may have none.
bool add_column_units(std::string_view line, Columns& columns) {
  constexpr std::size_t longest_cell = 200;
  if (line.size() > longest_cell * columns.width()) return false;
  bool found = false;
  const auto lined_up = [&](Words cells) {
    if (cells.size() + 1 == columns.width() && !columns.has_field(0)) cells.insert(cells.begin(), "");
    found = found || cells.size() == columns.width();
    return cells.size() == columns.width() ? cells : Words();
  };
  for (const Words& units : unit_readings(line)) columns.add_units(lined_up(units));
  for (const Columns& header : header_readings(line)) columns.add_header(lined_up(header.names()));
  for (const char separator : table_separators) {
    const Words names = split_line(uncommented(line), separator).fields;
    const auto has_unit = [](const std::string& name) {
      return is_column_unit(parse_column_name(name).unit);
    };
    if (names.size() <= columns.width() && std::ranges::count_if(names, has_unit) >= 3)
      columns.add_header(lined_up(names));
  }
  return found;
}

}  // namespace

std::vector<std::string> names_in_list(std::span<const Line> above) {
  Words names;
  for (const Line& line : above) {
    std::string_view text = uncommented(line.text);
    if (lower_case(text.substr(0, 6)) == "column") text = trimmed(text.substr(6));
    const std::string number = std::to_string(names.size() + 1);
    const std::size_t start = text.find_first_not_of(" \t:.)", number.size());
    if (!is_comment(line.text) || !text.starts_with(number) || start == number.size() ||
        start == std::string_view::npos)
      continue;
    text = text.substr(start);
    const std::string word(text.substr(0, text.find_first_of(" \t")));
    const std::string unit = parse_column_name(text).unit;
    names.push_back(
        unit.empty() || !parse_column_name(word).unit.empty() ? word : fmt::format("{}[{}]", word, unit));
  }
  return names;
}

TableMetadata read_table_comments(std::span<const Line> above, Columns& columns) {
  const bool ecsv = !above.empty() && above.front().text.starts_with("# %ECSV");
  const Words units = ecsv ? ecsv_units(above) : Words();
  if (!units.empty() && units.size() < columns.width())
    throw InputError(
        "its ECSV columns hold vectors, which are not read; write x, y, z, vx, vy and vz as columns");
  columns.add_units(units);
  if (const Words listed = names_in_list(above); listed.size() == columns.width()) columns.add_header(listed);
  CommentParser comments;
  // What a table says of itself is at its top, or just above its rows.
  constexpr std::size_t searched_lines = 100;
  for (std::size_t i = 0; i < above.size(); ++i) {
    const std::string& text = above[i].text;
    if (i >= searched_lines && i + searched_lines < above.size()) continue;
    comments.add_values(text);
    if (ecsv && is_comment(text)) continue;
    // In a line of column names, only a list at the end is parsed as free text: "m x y z (Msun, pc)".
    const std::string_view ending =
        std::string_view(text).substr(std::min(text.find_last_of("(["), text.size()));
    const bool lists = ending.find(',') < ending.find_first_of(")]");
    comments.add_units(!add_column_units(text, columns) ? text : lists ? ending : "");
  }
  return comments.metadata();
}

std::optional<double> time_in_comment(std::string_view line) {
  CommentParser comments;
  comments.add_values(line);
  TableMetadata metadata = comments.metadata();
  return metadata.numbers.contains("time") ? std::optional(metadata.numbers["time"].value) : std::nullopt;
}

void check_described_order(std::span<const Line> above, const Columns& assumed) {
  std::vector<std::string_view> order;
  std::size_t first_line = 0;
  for (const Line& line : above) {
    std::string letters = lower_case(line.text);
    // In a row of units, m is a metre.
    if (letters.find('x') == std::string::npos && !unit_readings(line.text).empty()) continue;
    std::replace_if(
        letters.begin(), letters.end(), [](char c) { return (c < 'a' || c > 'z') && c != '_' && c != '/'; },
        ' ');
    // A sentence that gives the units of these quantities says nothing of their order.
    const bool of_units =
        letters.find("unit") != std::string::npos || letters.find(" in ") != std::string::npos;
    for (const std::string& word : split_line(letters, ' ').fields) {
      const Columns one(word.size() > 1 && !of_units ? with_components({&word, 1}) : Words{word});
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
                  "order with {}",
                  first_line, fmt::join(order, ","), option_name("columns")));
}

}  // namespace polyglow
