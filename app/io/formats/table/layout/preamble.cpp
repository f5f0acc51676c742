#include "app/io/formats/table/layout/preamble.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/io/text/fields.hpp"

namespace polyglow {
namespace {

/// PeTar may give the place and the velocity of the centre after its step, count and time.
bool is_preamble_size(std::size_t values) {
  return values <= 3 || values == 9;
}

}  // namespace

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
    if (is_preamble_size(values.size()) && is_whole_number(values[0]) && is_whole_number(count) &&
        std::isfinite(time))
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
  const auto whole = [&](std::size_t i) {
    return is_whole_number(parse_number(line.fields[i]).value_or(-1));
  };
  return is_preamble_size(line.fields.size()) && next.fields.size() > line.fields.size() && whole(0) &&
         whole(1);
}

}  // namespace polyglow
