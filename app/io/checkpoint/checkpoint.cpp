#include "app/io/checkpoint/checkpoint.hpp"

#include "app/io/checkpoint/stored_fields.hpp"
#include "app/io/scene/view_tables.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/run/restart.hpp"
#include "compute/settings/fingerprint.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {
namespace {

void write_setting_attributes(const Hdf5OutputGroup& group, const Parameters& parameters) {
  for (const Setting* setting : settings_starting_with(first_stored_settings)) {
    if (setting->attribute == nullptr) continue;
    const SettingValue value = setting->member.get(parameters);
    if (const auto* choice = std::get_if<ChoiceIndex>(&value)) {
      FieldWriter{group}(setting->attribute, choice->index);
    } else {
      FieldWriter{group}(setting->attribute, std::get<double>(value));
    }
  }
}

void read_setting_attributes(const Hdf5Group& group, Parameters& parameters) {
  for (const Setting* setting : settings_starting_with(first_stored_settings)) {
    if (setting->attribute == nullptr) continue;
    SettingValue value = setting->default_value();
    if (auto* choice = std::get_if<ChoiceIndex>(&value)) {
      FieldReader{group}(setting->attribute, choice->index);
    } else {
      FieldReader{group}(setting->attribute, std::get<double>(value));
    }
    if (!setting->accepts(value)) throw_damaged_field(group, setting->attribute);
    setting->member.set(parameters, value);
  }
}

/// Lists what a checkpoint holds besides its settings, for both FieldReader and FieldWriter. The settings
/// must be known already, since they decide which columns there are.
template <typename Visitor, typename MaybeConstRestart, typename MaybeConstView>
void visit(const Visitor& field, MaybeConstRestart& restart, MaybeConstView& view_settings, std::size_t count,
           double version) {
  auto& [parameters, units, run_state, first_view, columns, strides] = restart;
  field("Origin", units.origin);
  field("LengthUnit", units.length);
  field("MassUnit", units.mass);
  field("TimeUnit", units.time);
  field("Step", run_state.clock.step);
  field("EpochStep", run_state.clock.epoch_step);
  field("EpochTime", run_state.clock.epoch_time);
  field("Time", run_state.clock.time);
  field("InitialTotals", run_state.initial_totals);
  field("ToleranceScale", run_state.tolerance_scale);
  field("Calibrated", run_state.calibrated);
  field("CameraTarget", view_settings.target);
  field("CameraFrom", view_settings.from);
  field("CameraUp", view_settings.up);
  field("CameraDistance", view_settings.distance);
  field("Exposure", view_settings.exposure);
  field("ColourByWorker", view_settings.colour_by_worker);
  field("GroupColours", view_settings.colours);
  field.list("Spacings", first_view.spacings);
  field.list("Landmarks", first_view.landmarks);
  if (version >= 3) {
    field("Extended", run_state.extended);
    field("PrecisionStep", run_state.precision_step);
  }
  const Stored real = parameters.precision == Precision::fp64 ? Stored::f64 : Stored::f32;
  for (const Column column : columns_for(parameters, run_state.extended)) {
    const ColumnInfo& info = info_of(column);
    if (info.dataset.empty()) continue;
    const bool vector = info.type == ColumnInfo::Type::real4;
    field.table(std::string(info.dataset).c_str(), columns.at(index_of(column)), count, vector ? 4 : 1,
                vector ? real : Stored::f32);
  }
  if (parameters.adaptive()) field.table("Strides", strides, count, 1, Stored::u32);
  if (version < 4) return;
  auto& errors = run_state.errors;
  field("CheckStep", errors.next_step);
  field("Tightenings", errors.tightenings);
  field("EnergyScale", errors.energy_scale);
  field("FirstEnergy", errors.first_energy);
  field("ComponentError", errors.component_error);
  field("ComponentParticle", errors.component_particle);
  field("CoarseSteps", errors.unresolved.coarse.massive);
  field("CoarseTracerSteps", errors.unresolved.coarse.tracers);
  field("WrongSteps", errors.unresolved.wrong.massive);
  field("WrongTracerSteps", errors.unresolved.wrong.tracers);
  field("UnresolvedParticle", errors.unresolved.first_particle);
}

void write_choices(const Hdf5OutputGroup& group, const Snapshot& snapshot) {
  const Parameters& parameters = snapshot.restart->parameters;
  write_automatic(group, snapshot);
  if (const auto lengths = parameters.chosen_softenings.values(); !lengths.empty())
    FieldWriter{group}.list("ChosenSoftenings", std::vector(lengths.begin(), lengths.end()));
}

void read_choices(const Hdf5Group& group, Snapshot& snapshot, Parameters& parameters) {
  read_automatic(group, snapshot, parameters);
  if (!group.dataset({"ChosenSoftenings"})) return;
  std::vector<double> lengths;
  FieldReader{group}.table("ChosenSoftenings", lengths, snapshot.particles.size(), 1, Stored::f64);
  parameters.chosen_softenings = SharedList(std::move(lengths), snapshot.slice());
  if (parameters.chosen_softenings.least() < 0) throw_damaged_field(group, "ChosenSoftenings");
}

/// The parts of a view that have no attribute are stored as a scene's text, unless they all have their
/// defaults.
void write_view(const Hdf5OutputGroup& group, const ViewSettings& view_settings) {
  if (view_settings.colouring == Colouring::component && view_settings.look == Look() &&
      view_settings.path.empty())
    return;
  write_stored_text(group, "View", view_settings_tables(view_settings));
}

void read_view(const Hdf5Group& group, ViewSettings& view_settings) {
  const std::string text = read_stored_text(group, "View");
  if (text.empty()) return;
  ViewSettings whole;
  try {
    read_view_settings(TomlTable(text), whole);
  } catch (const InputError&) {
    throw_damaged_field(group, "View");
  }
  view_settings.colouring = whole.colouring;
  view_settings.look = whole.look;
  view_settings.path = whole.path;
}

void check_ranges(const Hdf5Group& group, const Restart& restart) {
  const Parameters& parameters = restart.parameters;
  for (const auto& [name, valid] : std::initializer_list<std::pair<const char*, bool>>{
           {"LengthUnit", restart.units.length > 0},
           {"MassUnit", restart.units.mass > 0},
           {"TimeUnit", restart.units.time > 0},
           {"EpochStep", restart.run_state.clock.epoch_step <= restart.run_state.clock.step},
           {"ToleranceScale", restart.run_state.tolerance_scale > 0},
           {"Extended", !restart.run_state.extended || parameters.precision == Precision::fp32},
           {"Spacings", restart.first_view.spacings.size() == component_count}}) {
    if (!valid) throw_damaged_field(group, name);
  }
}

}  // namespace

void check_checkpoint_version(const Hdf5Group& root) {
  if (const auto group = root.group("Checkpoint"))
    check_stored_version(*group, checkpoint_version, "a checkpoint");
}

void read_checkpoint(const Hdf5Group& root, Snapshot& snapshot) {
  const auto group = root.group("Checkpoint");
  if (!group) return;
  auto restart = std::make_shared<Restart>();
  if (group->number("Version") >= 2) read_stored_physics(*group, restart->parameters);
  read_setting_attributes(*group, restart->parameters);
  visit(FieldReader{*group}, *restart, snapshot.view_settings, snapshot.particles.size(),
        group->number("Version").value());
  if (group->number("Version") >= 4) read_choices(*group, snapshot, restart->parameters);
  check_ranges(*group, *restart);
  read_view(*group, snapshot.view_settings);
  snapshot.restart = std::move(restart);
}

void write_checkpoint(const Hdf5OutputGroup& root, const Snapshot& snapshot) {
  const Hdf5OutputGroup group = root.add_group("Checkpoint");
  group.set("Version", checkpoint_version, Stored::i32);
  write_setting_attributes(group, snapshot.restart->parameters);
  visit(FieldWriter{group}, *snapshot.restart, snapshot.view_settings, snapshot.particles.size(),
        checkpoint_version);
  write_stored_physics(group, snapshot.restart->parameters);
  write_choices(group, snapshot);
  write_view(group, snapshot.view_settings);
}

}  // namespace polyglow
