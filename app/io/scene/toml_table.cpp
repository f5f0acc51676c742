#include "app/io/scene/toml_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <sstream>

#include "app/io/formats/loaded.hpp"
#include "app/io/scene/toml_library.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

struct TomlTable::Node {
  std::shared_ptr<const toml::table> document;
  const toml::table& table;
  std::string name;
};

namespace {

constexpr std::size_t max_nesting = 16;

/// Refuses a document that could overflow the stack. The parser recurses once for each bracket, and its
/// destructor once for each dot of a key.
void check_nesting(std::string_view text) {
  std::size_t line = 1;
  std::size_t dots = 0;
  std::size_t depth = 0;
  char until = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n') {
      ++line;
      dots = 0;
      until = 0;
    } else if (until != 0) {
      if (c == '\\' && until == '"') ++i;
      if (c == until) until = 0;
    } else if (c == '#' || c == '"' || c == '\'') {
      until = c == '#' ? '\n' : c;
    } else {
      dots = c == '=' || c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
      if (c == '[' || c == '{') ++depth;
      if ((c == ']' || c == '}') && depth > 0) --depth;
    }
    if (dots >= max_nesting || depth > max_nesting)
      throw InputError(
          fmt::format("line {}: it nests deeper than {}, which is the limit; correct it", line, max_nesting));
  }
}

std::shared_ptr<const toml::table> parse(std::string_view text) {
  check_nesting(text);
  try {
    return std::make_shared<const toml::table>(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("line {}: {}; correct it", error.source().begin.line, error.description()));
  }
}

std::optional<double> finite_number(const toml::node& node) {
  const auto* integer = node.as_integer();
  const auto value = integer != nullptr ? static_cast<double>(integer->get()) : node.value_exact<double>();
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<GivenTime> given_time(const toml::node& node) {
  if (const auto number = finite_number(node)) return GivenTime{*number};
  return parse_time(node.value_exact<std::string>().value_or(""));
}

}  // namespace

TomlTable::TomlTable(std::string_view text) {
  const auto document = parse(text);
  node_ = std::make_shared<const Node>(Node{document, *document, "the top level"});
}

void TomlTable::fail(std::string_view key, std::string_view message) const {
  const toml::node* own = node_->table.get(key);
  throw InputError(fmt::format(
      "line {}: {}", std::max((own != nullptr ? *own : node_->table).source().begin.line, 1U), message));
}

void TomlTable::fail_must_be(std::string_view key, std::string_view wanted) const {
  fail(key, fmt::format("{} must be {}", key, wanted));
}

void TomlTable::allow(std::span<const std::string_view> keys) const {
  for (const auto& [key, value] : node_->table) {
    if (std::find(keys.begin(), keys.end(), key.str()) != keys.end()) continue;
    fail(key, fmt::format("'{}' is not a key of {}; the keys here are {}", printable(key), node_->name,
                          fmt::join(keys, ", ")));
  }
}

bool TomlTable::has(std::string_view key) const {
  return node_->table.contains(key);
}

bool TomlTable::has_table(std::string_view key) const {
  return node_->table[key].is_table();
}

bool TomlTable::has_text(std::string_view key) const {
  return node_->table[key].is_string();
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::string> names;
  for (const auto& [key, value] : node_->table) names.emplace_back(key.str());
  std::ranges::sort(names, [&](const std::string& a, const std::string& b) {
    return node_->table.get(a)->source().begin < node_->table.get(b)->source().begin;
  });
  return names;
}

std::optional<TomlTable> TomlTable::table(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const toml::table* own = node_->table.get_as<toml::table>(key);
  if (own == nullptr) fail_must_be(key, "a table");
  return TomlTable(std::make_shared<const Node>(Node{node_->document, *own, fmt::format("[{}]", key)}));
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
  std::vector<TomlTable> found;
  if (!has(key)) return found;
  const std::string name = fmt::format("[[{}]]", key);
  const toml::array* list = node_->table.get_as<toml::array>(key);
  if (list == nullptr || !list->is_array_of_tables())
    fail_must_be(key, "a list of tables, each headed " + name);
  for (const toml::node& own : *list)
    found.push_back(TomlTable(std::make_shared<const Node>(Node{node_->document, *own.as_table(), name})));
  return found;
}

std::optional<std::string> TomlTable::text(std::string_view key) const {
  auto value = node_->table[key].value_exact<std::string>();
  if (has(key) && (!value || value->empty() || value->find('\0') != std::string::npos))
    fail_must_be(key, "text in quotes");
  return value;
}

std::vector<std::string> TomlTable::texts(std::string_view key) const {
  const toml::array* list = node_->table.get_as<toml::array>(key);
  if (list == nullptr) return has(key) ? std::vector{*text(key)} : std::vector<std::string>();
  std::vector<std::string> found;
  for (const toml::node& entry : *list) found.push_back(entry.value_exact<std::string>().value_or(""));
  if (found.empty() || std::ranges::find(found, "") != found.end())
    fail_must_be(key, "text in quotes, or a list of them");
  return found;
}

std::optional<bool> TomlTable::flag(std::string_view key) const {
  const auto value = node_->table[key].value_exact<bool>();
  if (has(key) && !value) fail_must_be(key, "true or false");
  return value;
}

std::optional<std::size_t> TomlTable::choice(std::string_view key,
                                             std::span<const std::string_view> choices) const {
  if (!has(key)) return std::nullopt;
  const auto value = node_->table[key].value_exact<std::string>();
  const auto found = std::find(choices.begin(), choices.end(), value.value_or(""));
  if (found == choices.end())
    fail_must_be(key, fmt::format("one of \"{}\"{}", fmt::join(choices, "\", \""),
                                  value ? fmt::format(", not \"{}\"", printable(*value)) : ""));
  return found - choices.begin();
}

std::optional<double> TomlTable::number(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const auto value = finite_number(*node_->table.get(key));
  if (!value) fail_must_be(key, "a finite number");
  return value;
}

std::optional<double> TomlTable::number(std::string_view key, double least, double most) const {
  const auto value = number(key);
  if (value && (*value < least || *value > most))
    fail_must_be(
        key, std::isinf(most) ? fmt::format("{} or more", least) : fmt::format("from {} to {}", least, most));
  return value;
}

std::optional<double> TomlTable::positive(std::string_view key) const {
  const auto value = number(key);
  if (value && *value <= 0) fail_must_be(key, "above 0");
  return value;
}

std::optional<std::uint64_t> TomlTable::whole(std::string_view key, std::uint64_t least,
                                              std::uint64_t most) const {
  const auto given = number(key);
  if (!given) return std::nullopt;
  const double rough = *given;
  const bool whole = rough >= 0 && rough <= 0x1p63 && rough == std::trunc(rough);
  const auto* exact = node_->table.get(key)->as_integer();
  const std::uint64_t value = exact != nullptr ? static_cast<std::uint64_t>(exact->get())
                                               : static_cast<std::uint64_t>(whole ? rough : 0);
  if (!whole || value < least || value > most)
    fail_must_be(key, fmt::format("a whole number from {} to {}", least, most));
  return value;
}

std::optional<GivenTime> TomlTable::time(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const auto value = given_time(*node_->table.get(key));
  if (!value) fail_must_be(key, time_words());
  return value;
}

std::vector<GivenTime> TomlTable::times(std::string_view key) const {
  const toml::array* list = node_->table.get_as<toml::array>(key);
  if (list == nullptr) return has(key) ? std::vector{*time(key)} : std::vector<GivenTime>();
  std::vector<GivenTime> found;
  for (const toml::node& entry : *list) {
    const auto value = given_time(entry);
    if (!value) fail_must_be(key, "a list, each of which is " + time_words());
    found.push_back(*value);
  }
  return found;
}

std::optional<glm::dvec3> TomlTable::vector(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const toml::array* list = node_->table.get_as<toml::array>(key);
  glm::dvec3 result{0};
  for (int axis = 0; axis < 3; ++axis) {
    const auto value = list != nullptr && list->size() == 3
                           ? finite_number((*list)[static_cast<std::size_t>(axis)])
                           : std::nullopt;
    if (!value) fail_must_be(key, "three finite numbers, such as [1, 0, 0]");
    result[axis] = *value;
  }
  return result;
}

std::optional<glm::dvec3> TomlTable::direction(std::string_view key) const {
  const auto value = vector(key);
  if (value && !std::isnormal(glm::length(*value))) fail_must_be(key, "a direction, such as [0, 0, 1]");
  return value ? std::optional(glm::normalize(*value)) : std::nullopt;
}

std::string toml_string(std::string_view text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(std::string(text)), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

}  // namespace polyglow
