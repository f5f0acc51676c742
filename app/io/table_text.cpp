#include "app/io/table_text.hpp"

#include <algorithm>
#include <charconv>
#include <string>

namespace polyglow {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view padding = " \t\r\"";
  const std::size_t first = text.find_first_not_of(padding);
  return first == std::string_view::npos ? ""
                                         : text.substr(first, text.find_last_not_of(padding) + 1 - first);
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

void split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      quoted = quoted != (line[i] == '"');
      if (quoted || (line[i] != separator && (separator != ' ' || line[i] != '\t'))) continue;
    }
    const std::string_view field = trimmed(line.substr(start, i - start));
    if (separator != ' ' || !field.empty()) fields.push_back(field);
    start = i + 1;
  }
}

std::optional<double> parse_number(std::string_view field) {
  if (const auto value = parse_plain(field)) return value;
  constexpr std::string_view typeset_minus = "\xe2\x88\x92";
  std::string text(field);
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  if (text.starts_with(typeset_minus)) text.replace(0, typeset_minus.size(), "-");
  std::replace(text.begin(), text.end(), ',', '.');
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  return parse_plain(text);
}

}  // namespace polyglow
