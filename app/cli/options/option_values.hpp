// Parsers for the values of options. Each throws an InputError whose message completes "it must be ...".
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "app/io/text/fields.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/units/given_time.hpp"

namespace polyglow::option_values {

using Text = std::string_view;

double real(Text text, Text wanted = "a number, such as 0.5");
double not_negative(Text text);
double between(Text text, double least, double most);
/// Also accepts a whole number that is written as a real one, such as 1e6.
std::uint64_t whole(Text text, std::uint64_t least, std::uint64_t most);
std::string path(Text text);
GivenTime given_time(Text text);
/// Parses times with commas between. After a redshift, plain numbers are redshifts too, as in "z=2,1,0".
std::vector<GivenTime> given_times(Text text);
/// Parses a time that is above 0.
GivenTime duration(Text text);

/// Parses each part of a list, and throws `wanted` as the message if any part is bad.
template <typename Parse>
auto list(Text text, char separator, const char* wanted, const Parse& parse) {
  std::vector<Text> parts;
  split_fields(text, separator, parts);
  std::vector<decltype(parse(text))> values;
  try {
    for (const Text part : parts) values.push_back(parse(part));
  } catch (const InputError&) {
    throw InputError(wanted);
  }
  return values;
}

template <typename Value>
Value choice(Text text, std::initializer_list<std::pair<Text, Value>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
    names += fmt::format("{}{}", names.empty() ? "" : " or ", name);
  }
  throw InputError(names);
}

template <typename Value>
Value named(Text text, std::span<const Text> names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) throw InputError(fmt::format("{}", fmt::join(names, " or ")));
  return static_cast<Value>(found - names.begin());
}

}  // namespace polyglow::option_values
