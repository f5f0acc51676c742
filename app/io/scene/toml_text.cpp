#include "app/io/scene/toml_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <utility>
#include <vector>

namespace polyglow {
namespace {

std::vector<std::pair<std::string_view, const toml::node*>> in_order(const toml::table& table) {
  std::vector<std::pair<std::string_view, const toml::node*>> entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::ranges::stable_sort(entries, {}, [&](const auto& entry) {
    const toml::source_position place = table.find(entry.first)->first.source().begin;
    return std::tuple(entry.first != "model", !place, place.line, place.column);
  });
  return entries;
}

/// Writes a value with the shortest digits that read back the same. toml++ would write 0.1 with 17 digits.
std::string value_text(const toml::node& node) {
  std::vector<std::string> parts;
  if (const auto* list = node.as_array()) {
    for (const toml::node& entry : *list) parts.push_back(value_text(entry));
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (const auto* table = node.as_table()) {
    for (const auto& [key, entry] : in_order(*table))
      parts.push_back(fmt::format("{} = {}", key, value_text(*entry)));
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
  }
  if (const auto real = node.value_exact<double>()) return fmt::format("{}", *real);
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return text.str();
}

}  // namespace

std::string document_text(const toml::table& top, std::string_view source) {
  std::size_t comments = 0;
  while (source.substr(comments).starts_with('#') && source.find('\n', comments) != std::string_view::npos)
    comments = source.find('\n', comments) + 1;
  std::string keys(source.substr(0, comments));
  std::string tables;
  const auto add = [&](const std::string& title, const toml::table& table) {
    tables += fmt::format("\n{}\n", title);
    for (const auto& [key, value] : in_order(table))
      tables += fmt::format("{} = {}\n", key, value_text(*value));
  };
  for (const auto& [key, node] : in_order(top)) {
    if (node->is_table()) {
      add(fmt::format("[{}]", key), *node->as_table());
    } else if (node->is_array_of_tables()) {
      for (const toml::node& entry : *node->as_array()) add(fmt::format("[[{}]]", key), *entry.as_table());
    } else {
      keys += fmt::format("{} = {}\n", key, value_text(*node));
    }
  }
  return keys + tables;
}

}  // namespace polyglow
