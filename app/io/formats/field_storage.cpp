#include "app/io/formats/field_storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <string_view>

#include "app/io/formats/columns/column_names.hpp"
#include "app/io/formats/columns/table_metadata.hpp"
#include "app/io/formats/gadget/other_blocks.hpp"
#include "app/io/formats/tipsy/tipsy.hpp"
#include "app/io/formats/tipsy/tipsy_layout.hpp"
#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

/// A field that the codes agree on. A format with no place for it has an empty name.
struct KnownField {
  std::string_view dataset;
  std::string_view block;
  std::string_view tipsy{};
  /// The powers of length, mass and squared speed in its unit.
  std::optional<std::array<int, 3>> powers = std::array{0, 0, 0};
  std::string_view swift{};
};

constexpr std::array known_fields{
    KnownField{"Density", "RHO", "density", {{-3, 1, 0}}, "Densities"},
    KnownField{"InternalEnergy", "U", "", {{0, 0, 1}}, "InternalEnergies"},
    KnownField{"SmoothingLength", "HSML", "smoothing_length", {{1, 0, 0}}, "SmoothingLengths"},
    KnownField{"Temperature", "TEMP", "temperature", {{0, 0, 0}}, "Temperatures"},
    KnownField{"Metallicity", "Z", "metals"},
    KnownField{"ElectronAbundance", "NE"},
    KnownField{"NeutralHydrogenAbundance", "NH"},
    KnownField{"StellarFormationTime", "AGE", "formation_time", std::nullopt},
    KnownField{"StarFormationRate", "SFR", "", std::nullopt},
    KnownField{"Potential", "POT", "potential", std::nullopt},
    KnownField{"Acceleration", "ACCE", "", std::nullopt}};

/// The names of blocks do not count, because a table's U or AGE is likely to be something else.
const KnownField* known_field(std::string_view name) {
  const auto* found = std::ranges::find_if(known_fields, [&](const KnownField& own) {
    return !name.empty() && (name == own.dataset || name == own.tipsy || name == own.swift);
  });
  return found == known_fields.end() ? nullptr : found;
}

/// Whether a reader would take a column or a dataset of this name for one of the particles' own.
bool is_reserved(const std::string& name, const Snapshot& snapshot) {
  const std::string word = parse_column_name(name).word;
  return word.empty() || field_for(word, '0') || field_for(word, '1') || vector_named(word) ||
         word.starts_with("softening") || word.starts_with("polyglow") || word == "particleids" ||
         std::ranges::any_of(metadata_columns(snapshot),
                             [&](const auto& column) { return column.first == name; });
}

std::string block_name(const std::string& name, const OtherField& field, const Snapshot& snapshot) {
  const bool plain = name.size() <= 4 && std::ranges::all_of(name, [](char c) {
                       return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
                     });
  constexpr std::array own{"HEAD", "POS", "VEL", "ID", "MASS"};
  if (!plain || std::ranges::count(own, name) > 0) return {};
  // A block does not say which types it is for, so readers must be able to tell from its size.
  std::array<std::size_t, type_count> counts{};
  for (const Particle& particle : snapshot.particles) ++counts.at(particle.component.index() % type_count);
  const BlockLayout wanted{types_with_values(field, snapshot.particles)};
  std::size_t rows = 0;
  for (std::size_t type = 0; type < type_count; ++type) rows += wanted.covers(type) ? counts.at(type) : 0;
  const auto read = guess_block_layout(name, 4 * rows * field.width, counts, 4);
  return read && read->width == 4 && read->values == field.width && (wanted.types & ~read->types) == 0 ? name
                                                                                                       : "";
}

bool fits_tipsy(std::string_view name, const OtherField& field, const Snapshot& snapshot) {
  // The place of the smoothing length has the softening.
  return field.width == 1 && !name.empty() && name != "smoothing_length" &&
         first_row_where(snapshot.particles.size(), [&](std::size_t row) {
           const auto* family = std::ranges::find(
               tipsy_families, static_cast<ParticleType>(tipsy_type(snapshot.particles[row].component.type)),
               &TipsyFamily::type);
           return !std::isnan(field.reals[row]) && std::ranges::none_of(family->names, [&](const char* own) {
             return own != nullptr && name == own;
           });
         }) == snapshot.particles.size();
}

/// Returns nothing if the format cannot hold the field.
std::string stored_name(std::string name, const OtherField& field, const Snapshot& snapshot,
                        FieldStorage storage) {
  const KnownField* known = known_field(name);
  if (!field.texts.empty() && storage != FieldStorage::columns) return {};
  switch (storage) {
    case FieldStorage::tipsy_rows:
      return known != nullptr && fits_tipsy(known->tipsy, field, snapshot) ? std::string(known->tipsy) : "";
    case FieldStorage::gas_blocks:
    case FieldStorage::named_blocks:
      name = block_name(known != nullptr ? std::string(known->block) : name, field, snapshot);
      return storage == FieldStorage::named_blocks || name == "U" || name == "RHO" || name == "HSML" ? name
                                                                                                     : "";
    case FieldStorage::datasets:
      if (known != nullptr && name != known->swift) name = known->dataset;
      std::ranges::replace(name, '/', '_');
      break;
    case FieldStorage::records:
      // The header of an array is ASCII text, in which names are quoted.
      std::ranges::replace_if(
          name, [](char c) { return c < ' ' || c > '~' || c == '\'' || c == '\\'; }, '_');
      [[fallthrough]];
    case FieldStorage::columns:
      if (known != nullptr && is_reserved(name, snapshot)) name = known->dataset;
      // A reader takes a column such as G for the whole system's, if it has one value.
      if (!metadata_key(name).empty() &&
          std::ranges::adjacent_find(field.reals, std::not_equal_to()) == field.reals.end())
        return "other_" + name;
  }
  return is_reserved(name, snapshot) ? "other_" + name : name;
}

}  // namespace

std::string field_of_block(std::string_view block) {
  const auto* found = std::ranges::find(known_fields, block, &KnownField::block);
  return std::string(found == known_fields.end() ? block : found->dataset);
}

StoredFields prepare_fields(OtherFields fields, const Snapshot& snapshot, FieldStorage storage,
                            FieldFactors factors) {
  // The header of an array has room for about this many.
  constexpr std::size_t most_columns = 1000;
  StoredFields stored;
  std::size_t columns = 0;
  for (auto& [name, field] : fields.all()) {
    if (field.texts.empty() &&
        std::ranges::none_of(field.reals, [](double value) { return std::isfinite(value); }))
      continue;
    const std::string own = stored_name(name, field, snapshot, storage);
    if (own.empty() || stored.fields.all().contains(own) ||
        (storage == FieldStorage::records && columns + field.width > most_columns)) {
      stored.dropped.push_back(name);
      continue;
    }
    columns += field.width;
    OtherField& moved = stored.fields.all()[own] = std::move(field);
    if (factors == FieldFactors() || !moved.texts.empty()) continue;
    const KnownField* known = known_field(name);
    if (known == nullptr || !known->powers) {
      stored.unconverted.push_back(name);
      continue;
    }
    const auto [length, mass, energy] = *known->powers;
    const double factor = std::pow(factors.length, length) * std::pow(factors.mass, mass) *
                          std::pow(factors.squared_speed, energy);
    for (double& value : moved.reals) value *= factor;
    moved.integers.clear();
  }
  return stored;
}

unsigned types_with_values(const OtherField& field, const Particles& particles) {
  return reduce_rows(particles.size(), 0U, std::bit_or(), [&](std::size_t row) {
    return std::isnan(field.reals[row * field.width]) ? 0U
                                                      : 1U << particles[row].component.index() % type_count;
  });
}

std::vector<std::string> column_names_of(const std::string& name, const OtherField& field) {
  std::vector<std::string> names;
  names.reserve(field.width);
  for (std::size_t k = 0; k < field.width; ++k)
    names.push_back(field.width > 1 ? fmt::format("{}_{}", name, k) : name);
  return names;
}

}  // namespace polyglow
