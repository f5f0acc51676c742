#include "app/io/checkpoint/run_record.hpp"

#include "app/io/checkpoint/stored_fields.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {
namespace {

constexpr const char* record_group = "Polyglow";

Lineage read_lineage(const Hdf5Group& group) {
  Lineage lineage;
  if (group.dataset({"Lineage"})) FieldReader{group}.list("Lineage", lineage, Stored::u64);
  return lineage;
}

/// G and the softenings are taken from the snapshot's usual fields, since a user may have edited them there.
void take_snapshots_values(const Snapshot& snapshot, Parameters& parameters) {
  parameters.gravitational_constant = snapshot.gravitational_constant;
  parameters.softening_redshift = snapshot.softening_redshift.value_or(-1);
  parameters.softening =
      snapshot.softening.value_or(0) / softening_factor(parameters.softening_redshift, snapshot.time);
  parameters.own_softenings = !snapshot.softening && !snapshot.softenings.empty();
  parameters.type_softenings = {};
  parameters.kernel = snapshot.kernel;
  parameters.automatic.softening = parameters.automatic.inputs_softening = true;
}

}  // namespace

void write_run_record(const Hdf5OutputGroup& root, const Snapshot& snapshot) {
  const Hdf5OutputGroup group = root.add_group(record_group);
  group.set("Version", run_record_version, Stored::i32);
  FieldWriter{group}("Step", snapshot.restart->run_state.clock.step);
  if (!snapshot.lineage.empty()) FieldWriter{group}.list("Lineage", snapshot.lineage, Stored::u64);
  if (snapshot.restart->has_state()) return;
  if (snapshot.periodic) FieldWriter{group}("Periodic", true);
  write_stored_physics(group, snapshot.restart->parameters);
  write_automatic(group, snapshot);
}

void read_run_record(const Hdf5Group& root, Snapshot& snapshot) {
  const auto group = root.group(record_group);
  if (!group) return;
  check_stored_version(*group, run_record_version, "a run's output");
  snapshot.lineage = read_lineage(*group);
  if (snapshot.restart) return;
  auto restart = std::make_shared<Restart>();
  Clock& clock = restart->run_state.clock;
  FieldReader{*group}("Step", clock.step);
  clock.time = snapshot.time;
  clock.start_epoch();
  snapshot.periodic = group->number("Periodic") > 0 && snapshot.box_size > 0;
  read_stored_physics(*group, restart->parameters);
  read_automatic(*group, snapshot, restart->parameters);
  if (!(restart->parameters.time_step > 0)) throw_damaged_field(*group, "Physics");
  take_snapshots_values(snapshot, restart->parameters);
  snapshot.restart = std::move(restart);
}

std::optional<RunPoint> read_run_point(const std::filesystem::path& path) {
  try {
    if (!looks_like_hdf5(path)) return std::nullopt;
    Hdf5Input input;
    const Hdf5Group root = input.open(path);
    const auto record = root.group(record_group);
    const auto checkpoint = root.group("Checkpoint");
    if (!record && !checkpoint) return std::nullopt;
    RunPoint point{record ? read_lineage(*record) : Lineage(), 0, checkpoint.has_value()};
    FieldReader{record ? *record : *checkpoint}("Step", point.step);
    return point;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace polyglow
