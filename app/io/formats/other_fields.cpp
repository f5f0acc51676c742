#include "app/io/formats/other_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/io/text/fields.hpp"

namespace polyglow {

void OtherField::set(std::size_t place, double value) {
  if (reals.size() <= place) reals.resize(place + 1, NAN);
  reals[place] = value;
}

void OtherField::set(std::size_t place, std::int64_t value) {
  set(place, static_cast<double>(value));
  if (integers.size() <= place) integers.resize(place + 1);
  integers[place] = value;
}

OtherField& OtherFields::field(const std::string& name, std::size_t width) {
  OtherField& found = fields_.try_emplace(name, OtherField{width}).first->second;
  return found.width == width ? found : field(fmt::format("{} ({} values)", name, width), width);
}

void OtherFields::append(const OtherFields& part, std::size_t first_row) {
  for (const auto& [name, own] : part.fields_) {
    OtherField& whole = field(name, own.width);
    for (std::size_t place = 0; place < own.reals.size(); ++place) {
      const std::size_t to = first_row * own.width + place;
      place < own.integers.size() ? whole.set(to, own.integers[place]) : whole.set(to, own.reals[place]);
    }
  }
}

void OtherFields::complete(std::size_t count) {
  for (auto& [name, own] : fields_) {
    own.reals.resize(count * own.width, NAN);
    if (!std::ranges::equal(own.integers, own.reals, {},
                            [](std::int64_t value) { return static_cast<double>(value); }))
      own.integers = {};
    if (std::ranges::all_of(own.texts,
                            [](const std::string& cell) { return cell.empty() || parse_number(cell); }))
      own.texts = {};
  }
}

void OtherFields::reorder(std::span<const std::uint64_t> indices) {
  complete(indices.size());
  for (auto& entry : fields_) {
    const std::size_t width = entry.second.width;
    const auto move_rows = [&](auto& values) {
      const auto old = values;
      for (std::size_t place = 0; place < old.size(); ++place)
        values[indices[place / width] * width + place % width] = old[place];
    };
    move_rows(entry.second.reals);
    move_rows(entry.second.integers);
  }
}

}  // namespace polyglow
