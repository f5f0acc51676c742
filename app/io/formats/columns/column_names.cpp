#include "app/io/formats/columns/column_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/io/text/fields.hpp"

namespace polyglow {
namespace {

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// yt puts "particle" before its names.
std::string_view without_prefix(std::string_view word) {
  constexpr std::string_view prefix = "particle";
  return word.substr(word.starts_with(prefix) ? prefix.size() : 0);
}

std::optional<Field> component_of(std::string_view stem, std::size_t axis) {
  if (axis > 2) return std::nullopt;
  // Astropy calls a velocity d_x.
  const auto first = stem.empty() ? Field::x : among(stem, {"dot", "veld"}) ? Field::vx : vector_named(stem);
  return first ? std::optional(after(*first, axis)) : std::nullopt;
}

/// Returns the name without that number at its start or its end, or nothing if it has no such number.
std::optional<std::string> unnumbered(const std::string& name, std::size_t number) {
  const std::string digits = std::to_string(number);
  for (const std::string& mark : {"(" + digits + ")", "[" + digits + "]", digits + ":", digits + "."}) {
    if (name.size() <= mark.size()) continue;
    if (name.starts_with(mark)) return name.substr(mark.size());
    if (name.ends_with(mark)) return name.substr(0, name.size() - mark.size());
  }
  return std::nullopt;
}

}  // namespace

ColumnName parse_column_name(std::string_view text) {
  ColumnName name;
  // The unit is in the last brackets: "Mass(t=0)_[Msun]".
  if (const std::size_t close = text.find_last_of("])}"); close != std::string_view::npos) {
    const std::size_t open = text.rfind(text[close] == ']' ? '[' : text[close] == ')' ? '(' : '{', close);
    const std::string_view inside = open < close ? text.substr(open + 1, close - open - 1) : "0";
    if (!among(inside, {"0", "1", "2", "3", "x", "y", "z"}) && inside.find('=') == std::string_view::npos) {
      // A list of units belongs to several columns, so it is not taken for this one.
      if (inside.find(',') == std::string_view::npos) name.unit = trimmed(inside);
      text = text.substr(0, open);
    }
  }
  for (std::size_t cut = 1; name.unit.empty() && cut < std::min<std::size_t>(text.size(), 20); ++cut) {
    if (text[cut] != '_' && text[cut] != '/' && text[cut] != ' ') continue;
    const std::string_view unit = trimmed(text.substr(cut + 1));
    const bool of_time =
        among(lower_case(text.substr(0, cut)), {"t", "time"}) && parse_unit(unit, Dimension::time);
    if (!of_time && !is_column_unit(unit)) continue;
    name.unit = unit;
    text = text.substr(0, cut);
  }
  name.word = lower_case(text);
  std::erase_if(name.word, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return name;
}

std::optional<Field> vector_named(std::string_view word) {
  word = without_prefix(word);
  if (among(word,
            {"r", "pos", "position", "positions", "coord", "coords", "coordinate", "coordinates", "xyz"}))
    return Field::x;
  if (among(word, {"v", "vel", "vels", "velocity", "velocities", "vxyz"})) return Field::vx;
  return std::nullopt;
}

std::optional<Field> field_for(std::string_view word, char first_digit) {
  if (word == "particleindex") return Field::id;
  word = without_prefix(word);
  if (among(word, {"id", "ids", "pid", "iord"})) return Field::id;
  if (among(word, {"m", "mass", "masses"})) return Field::mass;
  if (among(word, {"type", "ptype", "parttype"})) return Field::type;
  if (word == "group") return Field::group;
  if (among(word, {"softening", "softenings", "softeninglength", "soft", "eps", "epsilon"}))
    return Field::softening;
  if (word.empty()) return std::nullopt;
  const std::string_view stem = word.substr(0, word.size() - 1);
  if (const auto field = component_of(stem, static_cast<std::size_t>(word.back() - 'x'))) return field;
  if (const auto field = component_of(word.substr(1), static_cast<std::size_t>(word.front() - 'x')))
    return field;
  if (stem.empty()) return std::nullopt;
  return component_of(stem == "x" ? "" : stem, static_cast<std::size_t>(word.back() - first_digit));
}

std::vector<std::string> without_numbering(std::span<const std::string> names) {
  for (const std::size_t first : {0U, 1U}) {
    std::vector<std::string> bare;
    while (bare.size() < names.size()) {
      auto name = unnumbered(names[bare.size()], first + bare.size());
      if (!name) break;
      bare.push_back(std::move(*name));
    }
    // In "x[0] x[1] x[2]" the numbers are axes, and must stay.
    if (bare.size() == names.size() && bare.size() > 2 && bare[0] != bare[1]) return bare;
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> with_components(std::span<const std::string> names) {
  std::vector<std::string> all;
  for (const std::string& text : names) {
    ColumnName name = parse_column_name(text);
    // A vector's name may end in its length, as in "pos(3)".
    if (name.word.ends_with('3')) name.word.pop_back();
    const auto first = name.word == "x" ? Field::x : vector_named(name.word);
    if (!first) all.push_back(text);
    for (std::size_t axis = 0; first && axis < 3; ++axis)
      all.push_back(fmt::format("{}[{}]", name_of(after(*first, axis)), name.unit));
  }
  return all;
}

std::optional<ColumnUnit> column_unit(std::string_view text, Dimension dimension) {
  // The c of comoving lengths is for CommentParser to notice.
  if (text.starts_with("ckpc") || text.starts_with("cMpc")) text.remove_prefix(1);
  if (const auto cgs = parse_unit(text, dimension)) return ColumnUnit{*cgs};
  if (dimension == Dimension::velocity) return std::nullopt;
  for (const std::string_view mark : {"/h", "/ h", "h^-1", "h-1", "h**-1"}) {
    const std::size_t place = text.find(mark);
    if (place == std::string_view::npos) continue;
    const std::string rest = std::string(text).erase(place, mark.size());
    if (const auto cgs = parse_unit(trimmed(rest), dimension)) return ColumnUnit{*cgs, true};
  }
  return std::nullopt;
}

bool is_column_unit(std::string_view text) {
  return column_unit(text, Dimension::length) || column_unit(text, Dimension::mass) ||
         column_unit(text, Dimension::velocity);
}

}  // namespace polyglow
