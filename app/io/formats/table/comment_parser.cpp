#include "app/io/formats/table/comment_parser.hpp"

#include <algorithm>
#include <cmath>

#include "app/io/formats/table/table_line.hpp"
#include "app/io/text/fields.hpp"

namespace polyglow {
namespace {

constexpr std::size_t longest_sentence = 400;
constexpr std::size_t longest_unit_words = 6;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Splits a line into words. An equals sign or a colon becomes the word "=", and a comma or a semicolon
/// between phrases becomes ",".
std::vector<std::string> words_of(std::string_view line) {
  line = uncommented(line).substr(0, longest_sentence);
  std::string spaced;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool in_number = i > 0 && is_digit(line[i - 1]) && i + 1 < line.size() && is_digit(line[i + 1]);
    if (c == '=' || c == ':') {
      spaced += " = ";
    } else if (c == ';' || (c == ',' && !in_number)) {
      spaced += " , ";
    } else if (c != '{' && c != '}' && c != '$') {
      spaced += std::string_view("[]()").find(c) == std::string_view::npos ? c : ' ';
    }
  }
  std::vector<std::string_view> words;
  split_fields(spaced, ' ', words);
  return {words.begin(), words.end()};
}

bool mentions(const std::string& lower, std::initializer_list<const char*> phrases) {
  return std::ranges::any_of(phrases,
                             [&](const char* phrase) { return lower.find(phrase) != std::string::npos; });
}

/// Returns whether this word continues the number before it, as in "4 pi^2", "4.3 x 10^-6" or "12:30".
bool continues_number(const std::string& word) {
  return !word.empty() && (word == "x" || word == "=" || word.starts_with("pi") || word.starts_with("π") ||
                           word.starts_with("×") || word.find_first_of("*/^0123456789") == 0);
}

}  // namespace

void CommentParser::add_values(std::string_view line) {
  const std::string lower = lower_case(line);
  comoving_ = comoving_ || mentions(lower, {"comoving", "co-moving", "ckpc", "cmpc"});
  if (mentions(lower, {"convert", "creat", " date", "elapsed", "cpu", "wall"})) return;
  const std::vector<std::string> words = words_of(line);
  const auto word = [&](std::size_t i) { return i < words.size() ? words[i] : std::string(); };
  constexpr std::array leads{"", "-", ",", "at", "snapshot", "simulation", "current", "units", "constant"};
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::size_t next = i + 1;
    std::string unit = parse_unit(word(next), Dimension::time) ? word(next++) : "";
    const bool assigned = word(next) == "=";
    if (!assigned && words[i].size() == 1) continue;
    next += assigned ? 1 : 0;
    const double value = continues_number(word(next + 1)) ? NAN : parse_number(word(next)).value_or(NAN);
    const bool plain = std::isfinite(value);
    const bool leading = std::ranges::find(leads, lower_case(word(i - 1))) != leads.end() ||
                         word(i - 2) == "=" || word(i - 1) == "=";
    if (words[i] == "G") {
      (plain && leading ? metadata_.comment_constant : metadata_.ambiguous_constant) = plain ? value : 0;
    } else if (plain && leading && metadata_key(words[i]) == "time") {
      metadata_.add(words[i], value, parse_unit(word(next + 1), Dimension::time) ? word(next + 1) : unit);
    } else if (plain && cosmic_values_.size() < longest_sentence) {
      cosmic_values_.emplace(lower_case(words[i]), value);
    }
  }
}

void CommentParser::add_units(std::string_view line) {
  const std::string lower = lower_case(line);
  // With these phrases, any units that the line names are not those of the table.
  if (mentions(lower, {"n-body unit", "nbody unit", "henon", "dimensionless", "convert"})) return;
  units_ambiguous_ =
      units_ambiguous_ || mentions(lower, {"in code unit", "in internal unit", "log10", "log(", " dex"});
  const bool of_units = mentions(lower, {"unit"});
  const bool with_letters = of_units || !unit_readings(line).empty();
  const std::vector<std::string> words = words_of(line);
  for (std::size_t i = 0, after_unit = 0; i < words.size();) {
    const std::string before = i > after_unit ? words[i - 1] : "";
    const bool after_number = !before.empty() && is_digit(before.front());
    // A number before a unit is a factor only in a line about units, or after "in". Elsewhere the two are a
    // quantity.
    const bool has_factor = is_digit(words[i].front());
    const bool may_have_factor =
        of_units || (before == "in" && words[i].find_first_of("e^*") != std::string::npos);
    const bool wanted = may_have_factor || (!has_factor && !after_number);
    const std::size_t count =
        wanted ? add_unit(std::span(words).subspan(i), with_letters || before == "in", after_number) : 0;
    i += std::max<std::size_t>(count, 1);
    if (count > 0) after_unit = i;
  }
}

std::size_t CommentParser::add_unit(std::span<const std::string> words, bool with_letters, bool ambiguous) {
  std::vector<std::string> texts{words.front()};
  for (std::size_t i = 1;
       i < std::min(words.size(), longest_unit_words) && words[i] != "," && words[i] != "="; ++i)
    texts.push_back(texts.back() + ' ' + words[i]);
  for (std::size_t count = texts.size(); count > 0; --count) {
    const std::string& text = texts[count - 1];
    if (text.size() == 1 && (!with_letters || text < "a")) break;
    // "pc Myr" is two units.
    const bool divides = count == 1 || text.find_first_of("/-") != std::string::npos;
    for (const Dimension dimension :
         {Dimension::length, Dimension::mass, Dimension::time, Dimension::velocity}) {
      const auto unit = column_unit(text, dimension);
      if (!unit || (dimension == Dimension::velocity && !divides)) continue;
      (text.size() == 1 ? letter_units_ : named_units_)
          .at(static_cast<std::size_t>(dimension))
          .push_back(*unit);
      // What stands before it may be a factor in a form that is not known.
      units_ambiguous_ = units_ambiguous_ || ambiguous;
      return count;
    }
  }
  return 0;
}

TableMetadata CommentParser::metadata() const {
  TableMetadata all = metadata_;
  for (std::size_t dimension = 0; dimension < all.units.size(); ++dimension) {
    const auto& found =
        named_units_.at(dimension).empty() ? letter_units_.at(dimension) : named_units_.at(dimension);
    if (found.empty()) continue;
    all.names_units = true;
    if (!units_ambiguous_ && std::ranges::count(found, found.front()) == std::ssize(found))
      all.units.at(dimension) = found.front();
  }
  const auto value = [&](std::initializer_list<const char*> names, double otherwise) {
    const auto* name =
        std::ranges::find_if(names, [&](const char* one) { return cosmic_values_.contains(one); });
    return name == names.end() ? otherwise : cosmic_values_.at(*name);
  };
  all.hubble = std::max(value({"h"}, 0), 0.0);
  if (comoving_) {
    all.cosmology = {value({"redshift", "z"}, 1 / value({"a", "scale_factor"}, 1) - 1),
                     value({"om", "omega_m"}, 0), value({"ol", "omega_l"}, 0), all.hubble, swift_conventions};
  }
  return all;
}

}  // namespace polyglow
