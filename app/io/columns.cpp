#include "app/io/columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/io/table_text.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::string_view name_them =
    "name the columns in order, such as --columns id,mass,x,y,z,vx,vy,vz, with _ for one to skip";

constexpr Field after(Field field, std::size_t places) {
  return static_cast<Field>(static_cast<std::size_t>(field) + places);
}

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool is_skipped(std::string_view name) {
  return among(name, {"", "_", "-", "skip"});
}

struct Name {
  std::string word;  ///< Lower-case letters and digits.
  std::string unit;
};

bool is_unit(std::string_view text) {
  return parse_unit(text, Dimension::length) || parse_unit(text, Dimension::mass) ||
         parse_unit(text, Dimension::velocity);
}

/// "X [kpc]", "x_kpc" and "x/kpc" are one name. In "pos[0]" the brackets hold an axis.
Name parse_name(std::string_view text) {
  Name name;
  if (const std::size_t open = text.find_first_of("[({"); open != std::string_view::npos) {
    const std::string_view inside = text.substr(open + 1, text.find_last_of("])}") - open - 1);
    if (inside.size() != 1 || !among(inside, {"0", "1", "2", "3", "x", "y", "z"})) {
      name.unit = trimmed(inside);
      text = text.substr(0, open);
    }
  }
  for (std::size_t cut = 1; name.unit.empty() && cut < std::min<std::size_t>(text.size(), 20); ++cut) {
    if (text[cut] != '_' && text[cut] != '/' && text[cut] != ' ') continue;
    std::string unit = lower_case(trimmed(text.substr(cut + 1)));
    if (unit == "kms") unit = "km/s";
    if (unit.ends_with("_s")) unit[unit.size() - 2] = '/';
    if (!is_unit(unit)) continue;
    name.unit = unit;
    text = text.substr(0, cut);
  }
  name.word = lower_case(text);
  std::erase_if(name.word, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return name;
}

std::optional<Field> vector_field(std::string_view stem, std::size_t axis) {
  if (axis > 2) return std::nullopt;
  if (among(stem, {"", "r", "pos", "position", "positions", "coord", "coords", "coordinate", "coordinates"}))
    return after(Field::x, axis);
  if (among(stem, {"v", "vel", "velocity", "velocities", "dot"})) return after(Field::vx, axis);
  return std::nullopt;
}

/// Axes that are numbers count from `first_digit`.
std::optional<Field> field_for(std::string_view word, char first_digit) {
  if (among(word, {"id", "ids", "pid", "particleid", "particleids", "iord"})) return Field::id;
  if (among(word, {"m", "mass", "masses", "particlemass"})) return Field::mass;
  if (among(word, {"type", "ptype", "parttype", "particletype"})) return Field::type;
  if (word == "group") return Field::group;
  if (among(word, {"softening", "softenings", "softeninglength", "soft", "eps", "epsilon"}))
    return Field::softening;
  if (word.empty()) return std::nullopt;
  const std::string_view stem = word.substr(0, word.size() - 1);
  if (const auto field = vector_field(stem, static_cast<std::size_t>(word.back() - 'x'))) return field;
  if (const auto field = vector_field(word.substr(1), static_cast<std::size_t>(word.front() - 'x')))
    return field;
  if (stem.empty()) return std::nullopt;
  return vector_field(stem == "x" ? "" : stem, static_cast<std::size_t>(word.back() - first_digit));
}

}  // namespace

Columns::Columns(std::span<const std::string> names) : names_(names.begin(), names.end()) {
  std::vector<std::string> words;
  for (const std::string& text : names) {
    Name name = parse_name(text);
    words.push_back(std::move(name.word));
    units_.push_back(std::move(name.unit));
  }
  const bool from_zero = std::any_of(words.begin(), words.end(), [](const std::string& word) {
    return word.ends_with('0') && field_for(word, '0') == Field::x;
  });
  for (std::size_t column = 0; column < words.size(); ++column) {
    const auto field = field_for(words[column], from_zero ? '0' : '1');
    if (!field) continue;
    auto& place = places_.at(static_cast<std::size_t>(*field));
    if (place)
      repeated_ = fmt::format("{} ('{}' and '{}')", name_of(*field), printable(names[*place]),
                              printable(names[column]));
    place = column;
  }
  // Alone, these letters mean other things.
  const auto find = [&](const char* word) {
    return static_cast<std::size_t>(std::find(words.begin(), words.end(), word) - words.begin());
  };
  const std::array flow{find("u"), find("v"), find("w")};
  if (!(*this)[Field::vx] && *std::max_element(flow.begin(), flow.end()) < words.size())
    std::copy(flow.begin(), flow.end(), &places_.at(static_cast<std::size_t>(Field::vx)));
}

Columns Columns::given(std::string_view list, std::size_t width) {
  std::vector<std::string_view> parts;
  split_fields(list, list.find(',') == std::string_view::npos ? ' ' : ',', parts);
  if (parts.size() > width)
    throw InputError(
        fmt::format("it has {} columns, and --columns names {}; correct that", width, parts.size()));
  std::vector<std::string> names(parts.begin(), parts.end());
  names.resize(width, "_");
  Columns columns(names);
  // A name that is not known may be the mass, misspelt.
  const auto skipped = std::count_if(names.begin(), names.end(), is_skipped);
  columns.given_ = columns.known() + static_cast<std::size_t>(skipped) == width;
  return columns;
}

Columns Columns::usual(std::size_t width) {
  if (width != 4 && width != 5 && width != 7 && width != 8)
    throw InputError(
        fmt::format("it has {} columns with no names, which is no usual order; {}", width, name_them));
  const auto names = std::span(field_names).subspan(width == 4 || width == 7 ? 1 : 0, width);
  Columns columns(std::vector<std::string>(names.begin(), names.end()));
  columns.assumed_ = true;
  return columns;
}

std::size_t Columns::known() const {
  return places_.size() - static_cast<std::size_t>(std::count(places_.begin(), places_.end(), std::nullopt));
}

void Columns::check() const {
  if (!repeated_.empty())
    throw InputError(fmt::format("two columns are named {}; rename one, or use --columns", repeated_));
  const bool moving = (*this)[Field::vx] || (*this)[Field::vy] || (*this)[Field::vz];
  std::vector<std::string_view> missing;
  for (Field field = given_ ? Field::x : Field::mass; field <= (moving ? Field::vz : Field::z);
       field = after(field, 1)) {
    if (!(*this)[field]) missing.push_back(name_of(field));
  }
  if (missing.empty()) return;
  throw InputError(
      fmt::format("the columns lack {}; {}{}", fmt::join(missing, ", "), name_them,
                  missing.front() == "mass" ? ". With no mass among those, masses are equal" : ""));
}

Columns Columns::after_unnamed() const {
  std::vector<std::string> names = names_;
  names.insert(names.begin(), "");
  return Columns(names);
}

bool Columns::take_units(std::span<const std::string> row) {
  std::vector<std::string> units;
  for (std::string text : row) {
    std::erase_if(text, [](char c) { return std::string_view("[]()").find(c) != std::string_view::npos; });
    units.push_back(text);
  }
  if (std::count_if(units.begin(), units.end(), is_unit) < 3) return false;
  units.resize(width());
  units_ = units;
  return true;
}

std::optional<double> Columns::unit_of(Field first, std::size_t count, Dimension dimension) const {
  std::optional<double> common;
  for (Field field = first; field < after(first, count); field = after(field, 1)) {
    const auto unit = (*this)[field] ? parse_unit(units_[*(*this)[field]], dimension) : std::nullopt;
    if (common && unit && unit != common)
      throw InputError(
          fmt::format("{} and {} have different units; convert one", name_of(first), name_of(field)));
    if (unit) common = unit;
  }
  return common;
}

void Columns::finish(Loaded& loaded) const {
  Snapshot& snapshot = loaded.snapshot;
  if (assumed_) {
    loaded.notes.push_back(
        fmt::format("its columns have no names, and are taken as {}; --columns gives another order",
                    fmt::join(names_, ",")));
  }
  for (std::size_t column = 0; column < width(); ++column) {
    if (std::find(places_.begin(), places_.end(), column) != places_.end()) continue;
    loaded.skip(is_skipped(names_[column]) ? fmt::format("column {}", column + 1) : names_[column]);
  }
  if (!(*this)[Field::vx]) {
    loaded.notes.push_back(
        fmt::format("no column is a velocity, so the particles are at rest{}{}",
                    loaded.unread.empty() ? "" : "; left out: ", fmt::join(loaded.unread, ", ")));
  }
  if (!(*this)[Field::mass]) {
    for (Particle& particle : snapshot.particles)
      particle.mass = 1 / static_cast<double>(snapshot.particles.size());
    loaded.notes.emplace_back("no column is the mass, so the particles share a mass of 1");
  }
  const auto length = unit_of(Field::x, 3, Dimension::length);
  const auto mass = unit_of(Field::mass, 1, Dimension::mass);
  const auto velocity = unit_of(Field::vx, 3, Dimension::velocity);
  if (const auto own = unit_of(Field::softening, 1, Dimension::length); own && length) {
    for (double& softening : snapshot.softenings) softening *= *own / *length;
  }
  if (!length || !mass || !velocity) {
    if (!units_[*(*this)[Field::x]].empty())
      loaded.note(
          "the units of its mass, position and velocity are not all known, so G is 1 unless you give --G");
    return;
  }
  snapshot.units = {*length, *mass, *velocity};
  snapshot.gravitational_constant = snapshot.units->gravitational_constant();
  loaded.notes.push_back(
      fmt::format("the units of its columns give G = {:.6g}", snapshot.gravitational_constant));
}

std::optional<std::uint8_t> category(double value, Field field) {
  const auto limit = static_cast<double>(field == Field::type ? max_types : group_count);
  return value >= 0 && value < limit && value == std::trunc(value)
             ? std::optional(static_cast<std::uint8_t>(value))
             : std::nullopt;
}

}  // namespace polyglow
