#include "app/io/checkpoint/checkpoint.hpp"

#include "app/io/checkpoint/particle_tables.hpp"
#include "app/io/checkpoint/stored_fields.hpp"
#include "app/io/formats/sliced_reading.hpp"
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

/// Lists what a checkpoint holds besides its settings and the values of each particle, for both FieldReader
/// and FieldWriter.
template <typename Visitor, typename MaybeConstRestart, typename MaybeConstView>
void visit(const Visitor& field, MaybeConstRestart& restart, MaybeConstView& view_settings, double version) {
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
}

/// Lists what a checkpoint holds of a periodic box, whose side is the attribute "BoxSide".
template <typename Visitor, typename MaybeConstRestart>
void visit_box(const Visitor& field, MaybeConstRestart& restart) {
  auto& box = restart.parameters.box;
  field("BoxSide", box.side);
  field("BoxCentred", box.conventions.centred);
  field("LengthScaling", box.conventions.length);
  field("MassScaling", box.conventions.mass);
  field("VelocityScaling", box.conventions.velocity);
  field("Expansion", box.expansion);
  field("BoxScales", restart.run_state.box_scales);
  field("Clustered", restart.run_state.clustered);
  field("CosmicEnergy", restart.run_state.errors.cosmic_energy);
}

void read_box(const Hdf5Group& group, const Snapshot& snapshot, Restart& restart) {
  visit_box(FieldReader{group}, restart);
  const Box& box = restart.parameters.box;
  const BoxScales& scales = restart.run_state.box_scales;
  if (!box.periodic()) throw_damaged_field(group, "BoxSide");
  const bool expands =
      box.expansion && box.expansion->hubble_rate > 0 && box.expansion->reaches(snapshot.time);
  if (box.comoving() != snapshot.cosmology.has_value() || box.comoving() != expands)
    throw_damaged_field(group, "Expansion");
  if (scales.typical_acceleration < 0 || scales.softening_factor <= 0)
    throw_damaged_field(group, "BoxScales");
  restart.units.periodic = true;
  restart.run_state.clock.logarithmic = box.comoving();
}

/// The attribute is absent if there is no such particle. Version 4 has 2,000,000,000 in that case.
void read_unresolved_particle(const Hdf5Group& group, double version, UnresolvedSteps& steps) {
  if (version >= 5 && !group.number("UnresolvedParticle")) return;
  FieldReader{group}("UnresolvedParticle", steps.first_particle);
  if (version == 4 && steps.first_particle >= 2'000'000'000) steps.first_particle = UnresolvedSteps::none;
}

/// The attribute "Digest" has the low and the high 32 bits, since attributes are read as doubles.
std::vector<double> digest_words(std::uint64_t digest) {
  return {static_cast<double>(digest & 0xffffffffU), static_cast<double>(digest >> 32U)};
}

/// The parts of a view that have no attribute are stored as a scene's text, unless they all have their
/// defaults.
void write_view(const Hdf5OutputGroup& group, const ViewSettings& view_settings) {
  if (view_settings.colouring == Colouring::component && view_settings.look == Look() &&
      view_settings.path.empty() && view_settings.names == ViewSettings().names)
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
  view_settings.names = whole.names;
}

void check_ranges(const Hdf5Group& group, const Restart& restart) {
  const Parameters& parameters = restart.parameters;
  for (const auto& [name, valid] : std::initializer_list<std::pair<const char*, bool>>{
           {"LengthUnit", restart.units.length > 0},
           {"MassUnit", restart.units.mass > 0},
           {"TimeUnit", restart.units.time != 0},
           {"EpochStep", restart.run_state.clock.epoch_step <= restart.run_state.clock.step},
           {"ToleranceScale", restart.run_state.tolerance_scale > 0},
           {"Extended", !restart.run_state.extended || parameters.precision == Precision::fp32},
           {"Spacings", restart.first_view.spacings.size() == component_count}}) {
    if (!valid) throw_damaged_field(group, name);
  }
}

/// What one rank reads of a checkpoint by itself.
struct CheckpointSlice {
  Restart restart;
  std::vector<double> chosen_softenings;
  std::optional<std::vector<double>> digest;  ///< Versions before 5 have checksums on their chunks instead.
};

CheckpointSlice read_checkpoint_slice(const Hdf5Group& group, Snapshot& snapshot) {
  CheckpointSlice read;
  Restart& restart = read.restart;
  const double version = group.number("Version").value();
  const auto read_table = [&](const std::string& name, auto& values, std::size_t width, Stored stored) {
    FieldReader{group}.table(name.c_str(), values, snapshot.count(), width, stored, snapshot.slice().own());
  };
  if (version >= 2) read_stored_physics(group, restart.parameters);
  read_setting_attributes(group, restart.parameters);
  visit(FieldReader{group}, restart, snapshot.view_settings, version);
  restart.run_state.clock.backwards = restart.units.time < 0;
  if (group.number("BoxSide")) read_box(group, snapshot, restart);
  visit_device_tables(restart, read_table);
  if (version >= 4) {
    read_unresolved_particle(group, version, restart.run_state.errors.unresolved);
    read_automatic(group, snapshot, restart.parameters);
    if (group.has(chosen_softenings_dataset))
      read_table(chosen_softenings_dataset, read.chosen_softenings, 1, Stored::f64);
    if (std::ranges::any_of(read.chosen_softenings, [](double length) { return length < 0; }))
      throw_damaged_field(group, chosen_softenings_dataset);
  }
  if (version >= 5) read.digest = group.numbers("Digest");
  check_ranges(group, restart);
  read_view(group, snapshot.view_settings);
  return read;
}

}  // namespace

void check_checkpoint_version(const Hdf5Group& root) {
  if (const auto group = root.group("Checkpoint"))
    check_stored_version(*group, checkpoint_version, "a checkpoint");
}

void read_checkpoint(const Hdf5Group& root, Snapshot& snapshot, Communicator& ranks) {
  CheckpointSlice read =
      read_together(ranks, [&] { return read_checkpoint_slice(root.group("Checkpoint").value(), snapshot); });
  if (!read.chosen_softenings.empty())
    read.restart.parameters.chosen_softenings =
        SharedList(std::move(read.chosen_softenings), snapshot.slice());
  if (ranks.any(read.digest && *read.digest != digest_words(checkpoint_digest(snapshot, read.restart))))
    throw InputError(
        "its particles do not match /Checkpoint/Digest; the checkpoint is damaged, so use an earlier one");
  if (const Box& box = read.restart.parameters.box; box.periodic()) {
    // The values are in the conventions of the run's input, which need not be Gadget's.
    if (snapshot.cosmology) snapshot.cosmology->conventions = box.conventions;
    snapshot.box_size = box.side;
    snapshot.periodic = true;
  }
  snapshot.restart = std::make_shared<Restart>(std::move(read.restart));
}

void write_checkpoint(const Hdf5OutputGroup& root, const Snapshot& snapshot, std::uint64_t digest) {
  const Restart& restart = *snapshot.restart;
  const Hdf5OutputGroup group = root.add_group("Checkpoint");
  group.set("Version", checkpoint_version, Stored::i32);
  group.set("Digest", digest_words(digest), Stored::u32);
  write_setting_attributes(group, restart.parameters);
  visit(FieldWriter{group}, restart, snapshot.view_settings, checkpoint_version);
  if (restart.parameters.box.periodic()) visit_box(FieldWriter{group}, restart);
  if (const std::uint64_t first = restart.run_state.errors.unresolved.first_particle;
      first != UnresolvedSteps::none)
    FieldWriter{group}("UnresolvedParticle", first);
  write_stored_physics(group, restart.parameters);
  write_automatic(group, snapshot);
  write_view(group, snapshot.view_settings);
}

}  // namespace polyglow
