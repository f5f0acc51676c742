#include "app/io/checkpoint/stored_fields.hpp"

#include <fmt/format.h>

#include "app/io/scene/physics_tables.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/run/restart.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/setting_table.hpp"
#include "compute/settings/validation.hpp"

namespace polyglow {
namespace {

/// The bit of the attribute "Automatic" for Automatic::inputs_softening. The table of settings has the
/// others.
constexpr std::uint64_t inputs_softening_mask = 1U << 7U;

/// The kth field's samples are in the dataset FieldK, and the shape of its grid in attributes that start so.
void write_grid(const Hdf5OutputGroup& group, const std::string& name, const PotentialGrid& grid) {
  const FieldWriter field{group};
  field((name + "Scale").c_str(), grid.shape().scale);
  field((name + "Spacing").c_str(), grid.shape().spacing);
  field((name + "Radii").c_str(), grid.shape().radii);
  field((name + "Azimuths").c_str(), grid.shape().azimuths);
  field.table(name.c_str(), grid.values(), grid.values().size(), 1, Stored::f64);
}

std::shared_ptr<const PotentialGrid> read_grid(const Hdf5Group& group, const std::string& name) {
  const FieldReader field{group};
  GridShape shape;
  field((name + "Scale").c_str(), shape.scale);
  field((name + "Spacing").c_str(), shape.spacing);
  field((name + "Radii").c_str(), shape.radii);
  field((name + "Azimuths").c_str(), shape.azimuths);
  shape.check();
  std::vector<double> values;
  field.table(name.c_str(), values, shape.nodes(), 1, Stored::f64);
  return std::make_shared<const PotentialGrid>(shape, std::move(values));
}

}  // namespace

void throw_damaged_field(const Hdf5Group& group, std::string_view name) {
  throw InputError(fmt::format("{}/{} is missing or out of range; the {} is damaged, so use an earlier one",
                               group.name(), name, group.name() == "/Checkpoint" ? "checkpoint" : "file"));
}

void check_stored_version(const Hdf5Group& group, int latest, const char* what) {
  const auto version = group.number("Version");
  if (!(version >= 1)) throw_damaged_field(group, "Version");
  if (*version > latest) {
    throw InputError(
        fmt::format("it is {} of version {}, and this Polyglow reads up to {}; use a later Polyglow", what,
                    *version, latest));
  }
}

void write_stored_text(const Hdf5OutputGroup& group, const char* name, const std::string& text) {
  if (!text.empty())
    FieldWriter{group}.table(name, std::vector(text.begin(), text.end()), text.size(), 1, Stored::u8);
}

std::string read_stored_text(const Hdf5Group& group, const char* name) {
  const auto dataset = group.dataset({name});
  if (!dataset) return {};
  if (dataset->rows() > std::max(TomlTable::longest_document, longest_force_code))
    throw_damaged_field(group, name);
  std::vector<char> bytes;
  FieldReader{group}.table(name, bytes, dataset->rows(), 1, Stored::u8);
  return {bytes.begin(), bytes.end()};
}

void write_stored_physics(const Hdf5OutputGroup& group, const Parameters& parameters) {
  write_stored_text(group, "Physics", physics_tables(all_given(parameters), "file = \"ForceCode\""));
  const std::vector<ExternalField>& fields = parameters.external_forces.fields;
  for (std::size_t k = 0; k < fields.size(); ++k) {
    if (fields[k].grid) write_grid(group, fmt::format("Field{}", k + 1), *fields[k].grid);
  }
  const std::optional<UserForce>& force = parameters.external_forces.force;
  if (!force) return;
  write_stored_text(group, "ForceCode", force->code);
  write_stored_text(group, "ForceFile",
                    force->file.empty() ? "" : std::filesystem::absolute(force->file).string());
}

void read_stored_physics(const Hdf5Group& group, Parameters& parameters) {
  try {
    const std::string text = read_stored_text(group, "Physics");
    if (text.empty()) throw_damaged_field(group, "Physics");
    adopt(read_physics(TomlTable(text)), parameters);
    std::vector<ExternalField>& fields = parameters.external_forces.fields;
    for (std::size_t k = 0; k < fields.size(); ++k) {
      if (fields[k].model == FieldModel::sampled)
        fields[k].grid = read_grid(group, fmt::format("Field{}", k + 1));
    }
    check_parameters(parameters);
  } catch (const InputError&) {
    throw_damaged_field(group, "Physics");
  }
  if (std::optional<UserForce>& force = parameters.external_forces.force) {
    force->file = read_stored_text(group, "ForceFile");
    force->code = read_stored_text(group, "ForceCode");
    if (force->code.empty()) throw_damaged_field(group, "ForceCode");
  }
}

void write_automatic(const Hdf5OutputGroup& group, const Snapshot& snapshot) {
  const Parameters& parameters = snapshot.restart->parameters;
  FieldWriter{group}("SampledGroups", snapshot.sampled_groups);
  std::uint64_t bits = parameters.automatic.inputs_softening ? inputs_softening_mask : 0;
  for (const Setting& setting : setting_table()) {
    if (setting.automatic_bit && setting.member.is_automatic(parameters))
      bits |= std::uint64_t{1} << *setting.automatic_bit;
  }
  FieldWriter{group}("Automatic", bits);
}

void read_automatic(const Hdf5Group& group, Snapshot& snapshot, Parameters& parameters) {
  FieldReader{group}("SampledGroups", snapshot.sampled_groups);
  std::uint64_t bits = 0;
  FieldReader{group}("Automatic", bits);
  parameters.automatic.inputs_softening = (bits & inputs_softening_mask) != 0;
  for (const Setting& setting : setting_table()) {
    if (setting.automatic_bit)
      setting.member.set_automatic(parameters, (bits >> *setting.automatic_bit & 1U) != 0);
  }
}

}  // namespace polyglow
