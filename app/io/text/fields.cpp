#include "app/io/text/fields.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

namespace polyglow {
namespace {

template <typename Value>
std::optional<Value> parse_plain(std::string_view text) {
  Value value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trimmed(std::string_view text, std::string_view padding) {
  const auto pads = [&](char c) { return std::find(padding.begin(), padding.end(), c) != padding.end(); };
  while (!text.empty() && pads(text.front())) text.remove_prefix(1);
  while (!text.empty() && pads(text.back())) text.remove_suffix(1);
  return text;
}

bool split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  bool quoted = false;
  std::size_t start = 0;
  // Searching for the separator is quicker than testing each character.
  const bool plain = separator != ' ' && line.find('"') == std::string_view::npos;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (plain) i = std::min(line.find(separator, i), line.size());
    if (i < line.size()) {
      if (line[i] == '"' && trimmed(line.substr(start, i + 1 - start), " \t").starts_with('"'))
        quoted = !quoted;
      if (quoted || (line[i] != separator && (separator != ' ' || line[i] != '\t'))) continue;
    }
    const std::string_view field = line.substr(start, i - start);
    if (separator != ' ' || !field.empty()) fields.push_back(trimmed(field));
    start = i + 1;
  }
  return !quoted;
}

std::string field_text(std::string_view line, std::string_view field) {
  auto first = static_cast<std::size_t>(field.data() - line.data());
  std::size_t end = first + field.size();
  // Trimming took the quotes at both ends, of which some may be text.
  while (first > 0 && line[first - 1] == '"') --first;
  while (end < line.size() && line[end] == '"') ++end;
  const std::string_view whole = line.substr(first, end - first);
  if (!whole.starts_with('"')) return std::string(whole);
  std::string text;
  bool after_quote = false;
  for (const char letter : whole.substr(1)) {
    after_quote = letter == '"' && !after_quote;
    if (!after_quote) text += letter;
  }
  return text;
}

std::optional<double> parse_number(std::string_view field) {
  if (const auto value = parse_plain<double>(field)) return value;
  constexpr std::string_view typeset_minus = "\xe2\x88\x92";
  std::string text(field);
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  if (text.starts_with(typeset_minus)) text.replace(0, typeset_minus.size(), "-");
  std::replace(text.begin(), text.end(), ',', '.');
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  // Fortran drops the letter from an exponent of three digits.
  if (const std::size_t sign = text.size() - 4; text.size() > 6 && text.find_first_of("+-", 1) == sign &&
                                                text.find('.') < sign &&
                                                text.find_first_of("eE") == std::string::npos)
    text.insert(sign, "e");
  return parse_plain<double>(text);
}

std::optional<std::int64_t> parse_id(std::string_view field, bool& is_unsigned) {
  if (const auto id = parse_plain<std::int64_t>(field)) return id;
  const auto large = parse_plain<std::uint64_t>(field);
  if (!large) return std::nullopt;
  is_unsigned = true;
  return static_cast<std::int64_t>(*large);
}

std::string id_text(std::int64_t id, bool is_unsigned) {
  return is_unsigned ? std::to_string(static_cast<std::uint64_t>(id)) : std::to_string(id);
}

bool is_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NAME?", "#NULL!"};
  return std::any_of(errors.begin(), errors.end(),
                     [&](const char* error) { return text.starts_with(error); });
}

}  // namespace polyglow
