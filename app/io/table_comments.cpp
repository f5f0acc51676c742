#include "app/io/table_comments.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/io/table_text.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

using Words = std::vector<std::string>;

/// "=" stands for a colon too. It and the commas and semicolons between phrases are words of their own.
Words words_of(std::string_view line) {
  line = uncommented(line);
  std::string spaced;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool decimal_comma = c == ',' && i + 1 < line.size() && line[i + 1] >= '0' && line[i + 1] <= '9';
    if (c == '=' || c == ':') {
      spaced += " = ";
    } else if (!decimal_comma && std::string_view(",;{}").find(c) != std::string_view::npos) {
      spaced += " , ";
    } else {
      spaced += std::string_view("[]()").find(c) == std::string_view::npos ? c : ' ';
    }
  }
  std::vector<std::string_view> words;
  split_fields(spaced, ' ', words);
  return {words.begin(), words.end()};
}

/// "time = 2.5 Myr" and "G: 1", but not "relaxation time = 5" or "time: 12:30".
void add_assignments(const Words& words, TableFacts& facts) {
  const auto word = [&](std::size_t i) { return i < words.size() ? words[i] : std::string(); };
  constexpr std::array leads{"", ",", "at", "snapshot", "simulation", "current"};
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string fact = fact_named(words[i]);
    const bool leading =
        std::ranges::find(leads, lower_case(word(i - 1))) != leads.end() || word(i - 2) == "=" || fact == "G";
    if ((fact != "time" && fact != "G") || !leading) continue;
    std::size_t next = i + 1;
    std::string unit = parse_unit(word(next), Dimension::time) ? word(next++) : "";
    if (word(next) == "=") ++next;
    const auto value = parse_number(word(next));
    if (!value || word(next + 1) == "=" || (next == i + 1 && words[i].size() == 1)) continue;
    if (parse_unit(word(next + 1), Dimension::time)) unit = word(next + 1);
    facts.add(words[i], *value, unit);
  }
}

/// The units that sentences and rows name, which hold for a dimension only if they all agree.
class NamedUnits {
 public:
  /// "units: pc, Msun, km/s", or "masses in Msun".
  void add_line(std::string_view line) {
    const std::string lower = lower_case(line);
    // Such units are not the ones that the line goes on to name.
    for (const char* other : {"n-body unit", "nbody unit", "henon", "convert"}) {
      if (lower.find(other) != std::string::npos) return;
    }
    const bool all = lower.find("unit") != std::string::npos || !unit_readings(line).empty();
    const Words words = words_of(line);
    for (std::size_t i = 0; i < words.size();) {
      const bool wanted = all || (i > 0 && words[i - 1] == "in" && !is_plain_number(words[i]));
      i += wanted ? add_longest(std::span(words).subspan(i)) : 1;
    }
  }

  [[nodiscard]] std::array<std::optional<ColumnUnit>, 4> agreed() const {
    std::array<std::optional<ColumnUnit>, 4> units;
    for (std::size_t dimension = 0; dimension < units.size(); ++dimension) {
      const auto& found = names_.at(dimension).empty() ? letters_.at(dimension) : names_.at(dimension);
      if (!found.empty() && std::ranges::count(found, found.front()) == std::ssize(found))
        units.at(dimension) = found.front();
    }
    return units;
  }

 private:
  static bool is_plain_number(const std::string& word) {
    return word.find_first_not_of("0123456789.") == std::string::npos;
  }

  /// Returns how many words the unit at their start has, or 1.
  std::size_t add_longest(std::span<const std::string> words) {
    for (std::size_t count = std::min<std::size_t>(words.size(), 4); count > 0; --count) {
      const std::string text = fmt::format("{}", fmt::join(words.first(count), " "));
      // "pc Myr" is two units, and a capital M or G is no unit.
      const bool divides = count == 1 || text.find_first_of("/-") != std::string::npos;
      if (text == "M" || text == "G") break;
      for (const Dimension dimension :
           {Dimension::length, Dimension::mass, Dimension::time, Dimension::velocity}) {
        const auto unit = column_unit(text, dimension);
        if (!unit || (dimension == Dimension::velocity && !divides)) continue;
        (text.size() == 1 ? letters_ : names_).at(static_cast<std::size_t>(dimension)).push_back(*unit);
        return count;
      }
    }
    return 1;
  }

  std::array<std::vector<ColumnUnit>, 4> names_;
  std::array<std::vector<ColumnUnit>, 4> letters_;  ///< "m" may also be the mass, so these come second.
};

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

/// From a line with a name or a unit for each column. An index at the rows' start may have none.
void add_column_units(std::string_view line, Columns& columns) {
  const auto lined_up = [&](Words cells) {
    if (cells.size() + 1 == columns.width() && !columns.has_field(0)) cells.insert(cells.begin(), "");
    return cells.size() == columns.width() ? cells : Words();
  };
  for (const Words& units : unit_readings(line)) columns.add_units(lined_up(units));
  for (const Columns& header : header_readings(line)) columns.add_header(lined_up(header.names()));
  for (const char separator : table_separators) {
    const Words names = lined_up(split_line(uncommented(line), separator).fields);
    const auto has_unit = [](const std::string& name) {
      return is_column_unit(parse_column_name(name).unit);
    };
    if (std::ranges::count_if(names, has_unit) >= 3) columns.add_header(names);
  }
}

}  // namespace

TableFacts read_table_comments(std::span<const Line> above, Columns& columns) {
  TableFacts facts;
  NamedUnits named;
  const bool ecsv = !above.empty() && above.front().text.starts_with("# %ECSV");
  if (ecsv) columns.add_units(ecsv_units(above));
  for (const Line& line : above) {
    add_assignments(words_of(line.text), facts);
    if (ecsv && is_comment(line.text)) continue;
    add_column_units(line.text, columns);
    named.add_line(line.text);
  }
  facts.units = named.agreed();
  return facts;
}

std::optional<double> time_in_comment(std::string_view line) {
  TableFacts facts;
  add_assignments(words_of(line), facts);
  return facts.numbers.contains("time") ? std::optional(facts.numbers["time"].value) : std::nullopt;
}

void check_described_order(std::span<const Line> above, const Columns& assumed) {
  std::vector<std::string_view> order;
  std::size_t first_line = 0;
  for (const Line& line : above) {
    if (!unit_readings(line.text).empty()) continue;
    std::string letters = lower_case(line.text);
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
                  "order with --columns",
                  first_line, fmt::join(order, ",")));
}

}  // namespace polyglow
