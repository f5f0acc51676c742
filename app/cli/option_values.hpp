// The values of options. Each parser throws InputError that says what the value must be.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "app/io/formats/table/table_text.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow::option_values {

using Text = std::string_view;

double real(Text text, Text wanted = "a number, such as 0.5");
double positive(Text text);
double not_negative(Text text);
double between(Text text, double least, double most);
/// Takes 1e6 too.
std::uint64_t whole(Text text, std::uint64_t least, std::uint64_t most);

/// Parses each part of a list, and gives one message for any fault.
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
