#include "app/io/formats/columns/columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/io/formats/loaded.hpp"
#include "app/io/text/fields.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

std::string naming_advice() {
  return fmt::format("name the columns in order, such as {}, with _ for one to skip",
                     option_name("columns", "id,mass,x,y,z,vx,vy,vz"));
}

std::vector<std::string> given_names(std::string_view list) {
  std::vector<std::string_view> parts;
  split_fields(list, list.find(',') == std::string_view::npos ? ' ' : ',', parts);
  std::vector<std::string> names(parts.begin(), parts.end());
  return Columns(names)[Field::y] ? names : with_components(names);
}

}  // namespace

Columns::Columns(std::span<const std::string> names) : names_(without_numbering(names)) {
  std::vector<std::string> words;
  for (const std::string& text : names_) {
    ColumnName name = parse_column_name(text);
    words.push_back(std::move(name.word));
    units_.push_back(std::move(name.unit));
  }
  const bool from_zero = std::any_of(words.begin(), words.end(), [](const std::string& word) {
    return word.ends_with('0') && field_for(word, '0') == Field::x;
  });
  for (std::size_t column = 0; column < words.size(); ++column) {
    if (const auto field = field_for(words[column], from_zero ? '0' : '1')) place_field(*field, column);
  }
  // u, v and w are the velocity only if all three are there. Alone, these letters mean other things.
  const auto find = [&](const char* word) {
    return static_cast<std::size_t>(std::find(words.begin(), words.end(), word) - words.begin());
  };
  const std::array flow{find("u"), find("v"), find("w")};
  if (!(*this)[Field::vx] && *std::max_element(flow.begin(), flow.end()) < words.size())
    std::copy(flow.begin(), flow.end(), &places_.at(static_cast<std::size_t>(Field::vx)));
}

void Columns::place_field(Field field, std::size_t column) {
  auto& place = places_.at(static_cast<std::size_t>(field));
  if (place && field == Field::z && (*this)[Field::y] && names_[*place] != names_[column]) {
    // A Z elsewhere than after y is a metallicity or a redshift.
    if (*place == *(*this)[Field::y] + 1) return;
    if (column == *(*this)[Field::y] + 1) place.reset();
  }
  if (place)
    repeated_ = fmt::format("{} ('{}' and '{}')", name_of(field), printable(names_[*place]),
                            printable(names_[column]));
  place = column;
}

Columns Columns::given(std::string_view list, std::size_t width) {
  std::vector<std::string> names = given_names(list);
  if (names.size() > width)
    throw InputError(fmt::format("it has {} columns, and {} names {}; correct that", width,
                                 option_name("columns"), names.size()));
  names.resize(width, "_");
  Columns columns(names);
  // A name that is not known may be the mass, misspelt.
  const auto skipped = std::count_if(names.begin(), names.end(), is_skipped_column);
  columns.given_ = columns.known() + static_cast<std::size_t>(skipped) == width;
  return columns;
}

Columns Columns::usual(std::size_t width) {
  if (width != 4 && width != 5 && width != 7 && width != 8)
    throw InputError(
        fmt::format("it has {} columns with no names, which is no usual order; {}", width, naming_advice()));
  const auto names = std::span(field_names).subspan(width == 4 || width == 7 ? 1 : 0, width);
  Columns columns(std::vector<std::string>(names.begin(), names.end()));
  columns.assumed_ = true;
  return columns;
}

std::string Columns::label(std::size_t column) const {
  const std::string& name = names_[column];
  if (is_skipped_column(name)) return fmt::format("column {}", column + 1);
  return &*std::ranges::find(names_, name) == &name ? name : fmt::format("{} (column {})", name, column + 1);
}

bool Columns::has_field(std::size_t column) const {
  return std::find(places_.begin(), places_.end(), column) != places_.end();
}

std::size_t Columns::known() const {
  return places_.size() - static_cast<std::size_t>(std::count(places_.begin(), places_.end(), std::nullopt));
}

void Columns::check() const {
  if (!repeated_.empty())
    throw InputError(
        fmt::format("two columns are named {}; rename one, or use {}", repeated_, option_name("columns")));
  const bool moving = (*this)[Field::vx] || (*this)[Field::vy] || (*this)[Field::vz];
  std::vector<std::string_view> missing;
  for (Field field = given_ ? Field::x : Field::mass; field <= (moving ? Field::vz : Field::z);
       field = after(field, 1)) {
    if (!(*this)[field]) missing.push_back(name_of(field));
  }
  if (missing.empty()) return;
  throw InputError(
      fmt::format("the columns lack {}; {}{}", fmt::join(missing, ", "), naming_advice(),
                  missing.front() == "mass" ? ". With no mass among those, masses are equal" : ""));
}

Columns Columns::after_unnamed() const {
  Columns wider = *this;
  wider.names_.insert(wider.names_.begin(), "");
  wider.units_.insert(wider.units_.begin(), "");
  for (auto& place : wider.places_) {
    if (place) ++*place;
  }
  return wider;
}

void Columns::add_units(std::span<const std::string> units) {
  for (std::size_t column = 0; column < std::min(units.size(), width()); ++column) {
    if (units_[column].empty()) units_[column] = units[column];
  }
}

void Columns::add_header(std::span<const std::string> names) {
  const Columns own(names);
  add_units(own.units_);
  for (std::size_t column = 0; column < std::min(own.width(), width()); ++column) {
    if (is_skipped_column(names_[column])) names_[column] = own.names_[column];
  }
}

bool is_skipped_column(std::string_view name) {
  return name.empty() || name == "_" || name == "-" || name == "skip";
}

std::size_t count_given_columns(std::string_view list) {
  return list.empty() ? 0 : given_names(list).size();
}

bool looks_transposed(std::size_t rows, std::size_t width, std::size_t given) {
  if (rows < 3 || rows > field_names.size() || given > rows) return false;
  return width > widest_table || (width > field_names.size() && (given == rows || given == 0));
}

void refuse_transposed(std::size_t rows, std::size_t width) {
  throw InputError(fmt::format(
      "it has {0} rows of {1} values, which look like a column for each of {1} particles; transpose it. If "
      "it really holds {0} particles, name more than {0} columns with {2}, with _ for one to skip",
      rows, width, option_name("columns")));
}

std::optional<std::uint8_t> category(double value, Field field) {
  const auto limit = static_cast<double>(field == Field::type ? max_types : group_count);
  return value >= 0 && value < limit && value == std::trunc(value)
             ? std::optional(static_cast<std::uint8_t>(value))
             : std::nullopt;
}

}  // namespace polyglow
