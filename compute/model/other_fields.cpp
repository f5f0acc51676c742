#include "compute/model/other_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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
    if (!own.texts.empty()) {
      whole.texts.resize(first_row);
      whole.texts.insert(whole.texts.end(), own.texts.begin(), own.texts.end());
    }
    for (std::size_t place = 0; place < own.reals.size(); ++place) {
      const std::size_t to = first_row * own.width + place;
      place < own.integers.size() ? whole.set(to, own.integers[place]) : whole.set(to, own.reals[place]);
    }
  }
}

void OtherFields::complete(std::size_t count) {
  for (auto& [name, own] : fields_) {
    own.reals.resize(count * own.width, NAN);
    if (!own.texts.empty()) own.texts.resize(count);
    if (!std::ranges::equal(own.integers, own.reals, {},
                            [](std::int64_t value) { return static_cast<double>(value); }))
      own.integers = {};
  }
}

OtherFields OtherFields::of_rows(std::span<const std::size_t> rows) const {
  OtherFields part;
  for (const auto& [name, whole] : fields_) {
    const auto pick = [&, width = whole.width]<typename List>(const List& values) {
      List picked;
      for (std::size_t place = 0; !values.empty() && place < rows.size() * width; ++place)
        picked.push_back(values[rows[place / width] * width + place % width]);
      return picked;
    };
    part.fields_[name] = {whole.width, pick(whole.reals), pick(whole.integers), pick(whole.texts)};
  }
  return part;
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
