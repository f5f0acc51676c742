#include "app/io/formats/columns/table_metadata.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/io/formats/units/description.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

constexpr std::array unit_keys{"unit_length_cm", "unit_mass_g", "unit_velocity_cm_s"};
constexpr std::array cosmology_keys{"redshift", "omega_matter", "omega_lambda", "hubble_param"};

std::optional<double> stated_number(const TableMetadata& metadata, const std::string& name) {
  const auto found = metadata.numbers.find(name);
  return found == metadata.numbers.end() ? std::nullopt : std::optional(found->second.value);
}

std::optional<double> positive_number(const TableMetadata& metadata, const std::string& name) {
  const auto value = stated_number(metadata, name);
  return value > 0 ? value : std::nullopt;
}

std::optional<ColumnUnit> common_unit(const Columns& columns, Field first, std::size_t count,
                                      Dimension dimension) {
  std::optional<ColumnUnit> common;
  for (Field field = first; field < after(first, count); field = after(field, 1)) {
    const auto unit = columns[field] ? column_unit(columns.unit(*columns[field]), dimension) : std::nullopt;
    if (common && unit && unit != common)
      throw InputError(
          fmt::format("{} and {} have different units; convert one", name_of(first), name_of(field)));
    if (unit) common = unit;
  }
  return common;
}

void fill_in(const Columns& columns, std::span<const std::size_t> used, Loaded& loaded) {
  if (columns.assumed()) {
    std::vector<std::string> names = columns.names();
    std::ranges::replace(names, std::string(), std::string("_"));
    loaded.notes.push_back(
        fmt::format("its columns have no names, and are taken as {}; {} gives another order",
                    fmt::join(names, ","), option_name("columns")));
  }
  for (std::size_t column = 0; column < columns.width(); ++column) {
    const std::string& name = columns.names()[column];
    if (!columns.has_field(column) && std::ranges::find(used, column) == used.end())
      loaded.skip(is_skipped_column(name) ? fmt::format("column {}", column + 1) : name);
  }
  if (!columns[Field::vx]) {
    loaded.notes.push_back(fmt::format("no column is a velocity, so the particles are at rest{}{}",
                                       loaded.unread.empty() ? "" : "; the other columns are ",
                                       fmt::join(loaded.unread, ", ")));
  }
  if (columns[Field::mass]) return;
  const auto count = static_cast<double>(loaded.snapshot.count());
  for (Particle& particle : loaded.snapshot.particles) particle.mass = 1 / count;
  loaded.notes.emplace_back("no column is the mass, so the particles share a mass of 1");
}

void refuse_logarithms(const Columns& columns) {
  for (Field field = Field::mass; field <= Field::vz; field = after(field, 1)) {
    const std::string unit = columns[field] ? lower_case(columns.unit(*columns[field])) : "";
    if (unit.starts_with("log") || unit.starts_with("dex"))
      throw InputError(fmt::format("its {} is a logarithm, by the unit '{}'; write the values themselves",
                                   name_of(field), printable(columns.unit(*columns[field]))));
  }
}

/// Returns a unit in CGS, divided by h if it is per h. A cosmological table records the h in its conventions
/// instead.
double without_h(ColumnUnit unit, const TableMetadata& metadata, Scaling Conventions::*quantity,
                 Description& description, Loaded& loaded) {
  if (!unit.per_h) return unit.cgs;
  if (description.cosmology) {
    (description.cosmology->conventions.*quantity).h = -1;
    return unit.cgs;
  }
  if (metadata.hubble == 0) loaded.note("its units are per h, which it does not state, so h is taken as 1");
  return metadata.hubble > 0 ? unit.cgs / metadata.hubble : unit.cgs;
}

/// Takes the units of the columns, or else those of the comments.
void add_stated_units(const TableMetadata& metadata, const Columns& columns, Description& description,
                      Loaded& loaded) {
  const auto unit_of = [&](Field first, std::size_t count, Dimension dimension) {
    const auto own = common_unit(columns, first, count, dimension);
    const bool unstated = !columns[first] || columns.unit(*columns[first]).empty();
    return own || !unstated ? own : metadata.units.at(static_cast<std::size_t>(dimension));
  };
  const auto length = unit_of(Field::x, 3, Dimension::length);
  const auto mass = unit_of(Field::mass, 1, Dimension::mass);
  auto velocity = unit_of(Field::vx, 3, Dimension::velocity);
  if (const auto own = common_unit(columns, Field::softening, 1, Dimension::length); own && length) {
    for (double& softening : loaded.snapshot.softenings) softening *= own->cgs / length->cgs;
  }
  const auto& time = metadata.units.at(static_cast<std::size_t>(Dimension::time));
  if (length && time && !velocity && (!columns[Field::vx] || columns.unit(*columns[Field::vx]).empty()))
    velocity = {length->cgs / time->cgs};
  // With no velocity column there is no unit of velocity, and any choice gives a consistent G.
  if (length && !velocity && !columns[Field::vx]) velocity = {std::min(length->cgs, 1e5)};
  if (!length || !mass || !velocity) return;
  description.length = without_h(*length, metadata, &Conventions::length, description, loaded);
  description.mass = without_h(*mass, metadata, &Conventions::mass, description, loaded);
  description.velocity = velocity->cgs;
}

/// Returns a note on where G comes from, or an empty string if that is obvious.
std::string origin_of_constant(const TableMetadata& metadata, const Columns& columns,
                               const Description& description, double constant) {
  const bool in_columns = !columns.unit(*columns[Field::x]).empty();
  if (metadata.numbers.contains("G")) return {};
  if (description.gravitational_constant) return fmt::format("its comments give G = {:.6g}", constant);
  if (description.has_units())
    return fmt::format("the units {} give G = {:.6g}", in_columns ? "of its columns" : "that it names",
                       constant);
  if (metadata.ambiguous_constant.value_or(1) != 1)
    return "a comment speaks of G, but not as 'G = NUMBER' alone, so G is 1 unless you give " +
           option_name("G");
  if (in_columns || metadata.names_units)
    return "the units of its mass, position and velocity are not all known, so G is 1 unless you give " +
           option_name("G");
  return {};
}

void add_cosmology(const TableMetadata& metadata, Description& description, Loaded& loaded) {
  description.cosmology = metadata.cosmology;
  if (std::ranges::all_of(cosmology_keys,
                          [&](const char* name) { return metadata.numbers.contains(name); })) {
    const auto value = [&](std::size_t i) { return *stated_number(metadata, cosmology_keys.at(i)); };
    description.cosmology = {value(0), value(1), value(2), value(3)};
  } else {
    for (const char* name : cosmology_keys) {
      if (metadata.numbers.contains(name)) loaded.skip(name);
    }
  }
  if (description.cosmology) loaded.snapshot.time = description.cosmology->scale_factor();
}

void set_time(const TableMetadata& metadata, Snapshot& snapshot) {
  const auto found = metadata.numbers.find("time");
  if (found == metadata.numbers.end() || snapshot.cosmology) return;
  snapshot.time = found->second.value;
  const auto unit = parse_unit(found->second.unit, Dimension::time);
  if (unit && snapshot.units) snapshot.time *= *unit / (snapshot.units->length / snapshot.units->velocity);
  if (!std::isfinite(snapshot.time)) throw InputError("its time is out of range; correct it");
}

}  // namespace

std::string metadata_key(std::string_view name) {
  std::string lower = lower_case(name);
  const auto is = [&](std::string_view own) { return own == lower; };
  if (name == "G") return "G";
  if (is("box_size") || std::ranges::any_of(unit_keys, is) || std::ranges::any_of(cosmology_keys, is))
    return lower;
  // A capital T is a temperature as often as not.
  const std::string word = parse_column_name(name).word;
  return word == "time" || (word == "t" && name.starts_with('t')) ? "time" : "";
}

bool TableMetadata::add(std::string_view name, double value, const std::string& unit) {
  const std::string own = metadata_key(name);
  if (own.empty() || !std::isfinite(value)) return false;
  numbers.insert({own, {value, unit.empty() ? parse_column_name(name).unit : unit}});
  return true;
}

std::vector<std::pair<std::string, double>> metadata_columns(const Snapshot& snapshot) {
  std::vector<std::pair<std::string, double>> columns;
  const auto add = [&](const auto& names, std::initializer_list<double> values) {
    for (std::size_t i = 0; i < names.size(); ++i) columns.emplace_back(names.at(i), std::data(values)[i]);
  };
  const auto& units = snapshot.units;
  if (units || snapshot.gravitational_constant != 1)
    columns.emplace_back("G", snapshot.gravitational_constant);
  if (units) add(unit_keys, {units->length, units->mass, units->velocity});
  if (snapshot.box_size > 0) columns.emplace_back("box_size", snapshot.box_size);
  if (const auto& own = snapshot.cosmology)
    add(cosmology_keys, {own->redshift, own->omega_matter, own->omega_lambda, own->hubble});
  return columns;
}

void apply_table_metadata(const TableMetadata& metadata, const Columns& columns,
                          std::span<const std::size_t> used, Loaded& loaded) {
  refuse_logarithms(columns);
  fill_in(columns, used, loaded);
  Description description{.length = positive_number(metadata, unit_keys[0]),
                          .mass = positive_number(metadata, unit_keys[1]),
                          .velocity = positive_number(metadata, unit_keys[2]),
                          .gravitational_constant = positive_number(metadata, "G"),
                          .box_size = positive_number(metadata, "box_size").value_or(0)};
  add_cosmology(metadata, description, loaded);
  add_stated_units(metadata, columns, description, loaded);
  if (!description.gravitational_constant && metadata.comment_constant > 0) {
    // A G in other units than the columns', such as SI, is only a remark, and is not used.
    if (!description.has_units() ||
        agrees_with_units(*metadata.comment_constant,
                          {*description.length, *description.mass, *description.velocity}))
      description.gravitational_constant = metadata.comment_constant;
  }
  apply_description(description, loaded);
  set_time(metadata, loaded.snapshot);
  if (const std::string note =
          origin_of_constant(metadata, columns, description, loaded.snapshot.gravitational_constant);
      !note.empty())
    loaded.note(note);
}

}  // namespace polyglow
