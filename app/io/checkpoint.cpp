#include "app/io/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <glm/gtc/type_ptr.hpp>

#include "app/io/hdf5_input.hpp"
#include "app/io/hdf5_output.hpp"
#include "app/io/physics_tables.hpp"
#include "app/io/staging_tables.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/restart.hpp"

namespace polyglow {
namespace {

constexpr std::size_t max_landmarks = 65536;

/// One list of what a checkpoint holds serves both reading and writing.
template <typename Visitor, typename Saved, typename Staged>
void visit(const Visitor& field, Saved& restart, Staged& staging, std::size_t count, double version) {
  auto& [parameters, units, course, first_look, positions, velocities, forces, smoothing, jerks, strides,
         position_residues, velocity_residues] = restart;
  field("G", parameters.gravitational_constant);
  field("Softening", parameters.softening);
  field("TimeStep", parameters.time_step);
  field("DoublePrecision", parameters.precision);
  field("TreeSolver", parameters.solver);
  field("Accuracy", parameters.accuracy);
  field("Origin", units.origin);
  field("LengthUnit", units.length);
  field("MassUnit", units.mass);
  field("TimeUnit", units.time);
  field("Step", course.clock.step);
  field("EpochStep", course.clock.epoch_step);
  field("EpochTime", course.clock.epoch_time);
  field("Time", course.clock.time);
  field("InitialTotals", course.initial_totals);
  field("ToleranceScale", course.tolerance_scale);
  field("Calibrated", course.calibrated);
  field("CameraTarget", staging.target);
  field("CameraFrom", staging.from);
  field("CameraUp", staging.up);
  field("CameraDistance", staging.distance);
  field("Exposure", staging.exposure);
  field("ColourByWorker", staging.colour_by_worker);
  field("GroupColours", staging.colours);
  field.list("Spacings", first_look.spacings);
  field.list("Landmarks", first_look.landmarks);
  const Stored real = parameters.precision == Precision::fp64 ? Stored::f64 : Stored::f32;
  field.table("PositionAndMass", positions, count, 4, real);
  field.table("VelocityAndSoftening", velocities, count, 4, real);
  field.table("AccelerationAndPotential", forces, count, 4, real);
  field.table("Smoothing", smoothing, count, 1, Stored::f32);
  if (parameters.integrator == IntegratorKind::hermite) field.table("Jerk", jerks, count, 4, real);
  if (parameters.adaptive()) field.table("Strides", strides, count, 1, Stored::u32);
  if (version < 3) return;
  field("Extended", course.extended);
  field("PrecisionStep", course.precision_step);
  if (course.extended) {
    field.table("PositionResidue", position_residues, count, 4, Stored::f32);
    field.table("VelocityResidue", velocity_residues, count, 4, Stored::f32);
  }
  if (version < 4) return;
  auto& errors = course.errors;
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

/// Flags, counts, and choices between two. Other values are doubles, or made of them.
template <typename Value>
constexpr bool is_whole = std::is_integral_v<Value> || std::is_enum_v<Value>;

template <typename Value>
using Doubles = std::array<double, sizeof(Value) / sizeof(std::uint64_t)>;

struct Writer {
  const NewGroup& group;

  template <typename Value>
  void operator()(const char* name, const Value& value) const {
    if constexpr (is_whole<Value>) {
      group.set(name, static_cast<double>(value), Stored::i64);
    } else if constexpr (std::is_same_v<Value, double>) {
      group.set(name, value);
    } else {
      group.set(name, std::bit_cast<Doubles<Value>>(value));
    }
  }
  template <typename Value>
  void operator()(const char* name, const std::optional<Value>& value) const {
    if (value) (*this)(name, *value);
  }

  template <typename Row>
  void list(const char* name, const std::vector<Row>& rows) const {
    table(name, rows, rows.size(), Doubles<Row>().size(), Stored::f64);
  }
  template <typename Value>
  void table(const char* name, const std::vector<Value>& values, std::size_t rows, std::size_t width,
             Stored stored) const {
    const std::size_t row = width * size_of(stored);
    group.add_dataset(name, {rows, width, stored, stored}, NewGroup::Packing::checksummed,
                      [&](std::size_t first, std::size_t count, void* out) {
                        std::memcpy(out, std::as_bytes(std::span(values)).data() + first * row, count * row);
                      });
  }
};

[[noreturn]] void damaged(std::string_view name) {
  throw InputError(fmt::format(
      "/Checkpoint/{} is missing or out of range; the checkpoint is damaged, so use an earlier one", name));
}

template <typename Real>
bool all_finite(std::span<const std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Real)) {
    Real value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    if (!std::isfinite(value)) return false;
  }
  return true;
}

struct Reader {
  const Hdf5Group& group;

  template <typename Value>
  void operator()(const char* name, Value& value) const {
    const std::vector<double> numbers = group.numbers(name);
    if (!all_finite<double>(std::as_bytes(std::span(numbers)))) damaged(name);
    if constexpr (is_whole<Value>) {
      if (numbers.size() != 1 || numbers[0] < 0 || numbers[0] > (sizeof(Value) == 1 ? 1 : 0x1p53))
        damaged(name);
      value = static_cast<Value>(static_cast<std::uint64_t>(numbers[0]));
    } else {
      if (numbers.size() != Doubles<Value>().size()) damaged(name);
      std::memcpy(static_cast<void*>(&value), numbers.data(), sizeof value);
    }
  }
  template <typename Value>
  void operator()(const char* name, std::optional<Value>& value) const {
    if (group.number(name)) (*this)(name, value.emplace());
  }

  template <typename Row>
  void list(const char* name, std::vector<Row>& rows) const {
    const auto dataset = group.dataset({name});
    if (!dataset || dataset->rows() == 0 || dataset->rows() > max_landmarks) damaged(name);
    table(name, rows, dataset->rows(), Doubles<Row>().size(), Stored::f64);
  }
  template <typename Value>
  void table(const char* name, std::vector<Value>& values, std::size_t rows, std::size_t width,
             Stored stored) const {
    const auto dataset = group.dataset({name});
    if (!dataset) damaged(name);
    dataset->require(rows, width);
    const std::size_t row = width * size_of(stored);
    values.resize(rows * row / sizeof(Value));
    const std::span bytes = std::as_writable_bytes(std::span(values));
    const Hdf5Reading reading{*dataset, width, stored,
                              [&](std::size_t first, std::size_t count, const void* in) {
                                std::memcpy(bytes.data() + first * row, in, count * row);
                              }};
    group.input().read({&reading, 1});
    if ((stored == Stored::f64 && !all_finite<double>(bytes)) ||
        (stored == Stored::f32 && !all_finite<float>(bytes)))
      damaged(name);
  }
};

void write_text(const NewGroup& group, const char* name, const std::string& text) {
  if (!text.empty())
    Writer{group}.table(name, std::vector(text.begin(), text.end()), text.size(), 1, Stored::u8);
}

/// Empty if there is none.
std::string read_text(const Hdf5Group& group, const char* name) {
  const auto dataset = group.dataset({name});
  if (!dataset) return {};
  if (dataset->rows() > std::max(TomlTable::longest_document, longest_force_code)) damaged(name);
  std::vector<char> bytes;
  Reader{group}.table(name, bytes, dataset->rows(), 1, Stored::u8);
  return {bytes.begin(), bytes.end()};
}

/// The parameters that have no attribute are stored as a scene's text.
void write_physics(const NewGroup& group, const Parameters& parameters) {
  write_text(group, "Physics", physics_tables(all_given(parameters), "file = \"ForceCode\""));
  const std::optional<OwnForce>& force = parameters.surroundings.force;
  if (!force) return;
  write_text(group, "ForceCode", force->code);
  write_text(group, "ForceFile", force->file.empty() ? "" : std::filesystem::absolute(force->file).string());
}

void read_stored_physics(const Hdf5Group& group, Parameters& parameters) {
  try {
    const std::string text = read_text(group, "Physics");
    if (text.empty()) damaged("Physics");
    adopt(read_physics(TomlTable(text)), parameters);
    check_parameters(parameters);
  } catch (const InputError&) {
    damaged("Physics");
  }
  if (std::optional<OwnForce>& force = parameters.surroundings.force) {
    force->file = read_text(group, "ForceFile");
    force->code = read_text(group, "ForceCode");
    if (force->code.empty()) damaged("ForceCode");
  }
}

/// What the program chose, so that it can choose again.
void write_choices(const NewGroup& group, const Snapshot& snapshot) {
  const Parameters& parameters = snapshot.restart->parameters;
  Writer{group}("SampledGroups", snapshot.sampled_groups);
  std::uint64_t bits = 0;
  for (std::size_t bit = 0; bit < automatic_values.size(); ++bit)
    bits |= static_cast<std::uint64_t>(parameters.automatic.*automatic_values.at(bit)) << bit;
  Writer{group}("Automatic", bits);
  if (const auto lengths = parameters.chosen_softenings.values(); !lengths.empty())
    Writer{group}.list("ChosenSoftenings", std::vector(lengths.begin(), lengths.end()));
}

void read_choices(const Hdf5Group& group, Snapshot& snapshot, Parameters& parameters) {
  Reader{group}("SampledGroups", snapshot.sampled_groups);
  std::uint64_t bits = 0;
  Reader{group}("Automatic", bits);
  for (std::size_t bit = 0; bit < automatic_values.size(); ++bit)
    parameters.automatic.*automatic_values.at(bit) = (bits >> bit & 1U) != 0;
  if (!group.dataset({"ChosenSoftenings"})) return;
  std::vector<double> lengths;
  Reader{group}.table("ChosenSoftenings", lengths, snapshot.particles.size(), 1, Stored::f64);
  parameters.chosen_softenings = SharedList(std::move(lengths));
  if (parameters.chosen_softenings.least() < 0) damaged("ChosenSoftenings");
}

/// What a view has beyond the attributes, if anything, is stored as a scene's text.
void write_view(const NewGroup& group, const Staging& staging) {
  if (staging.colouring == Colouring::component && staging.look == Look() && staging.path.empty()) return;
  write_text(group, "View", staging_tables(staging));
}

void read_view(const Hdf5Group& group, Staging& staging) {
  const std::string text = read_text(group, "View");
  if (text.empty()) return;
  Staging whole;
  try {
    read_staging(TomlTable(text), whole);
  } catch (const InputError&) {
    damaged("View");
  }
  staging.colouring = whole.colouring;
  staging.look = whole.look;
  staging.path = whole.path;
}

void check_ranges(const Restart& restart) {
  const Parameters& parameters = restart.parameters;
  for (const auto& [name, sound] : std::initializer_list<std::pair<const char*, bool>>{
           {"G", parameters.gravitational_constant > 0},
           {"Softening", parameters.softening >= 0},
           {"TimeStep", parameters.time_step > 0},
           {"Accuracy", parameters.accuracy >= least_accuracy && parameters.accuracy <= largest_accuracy},
           {"LengthUnit", restart.units.length > 0},
           {"MassUnit", restart.units.mass > 0},
           {"TimeUnit", restart.units.time > 0},
           {"EpochStep", restart.course.clock.epoch_step <= restart.course.clock.step},
           {"ToleranceScale", restart.course.tolerance_scale > 0},
           {"Extended", !restart.course.extended || parameters.precision == Precision::fp32},
           {"Spacings", restart.first_look.spacings.size() == component_count}}) {
    if (!sound) damaged(name);
  }
}

}  // namespace

void check_checkpoint_version(const Hdf5Group& root) {
  const auto group = root.group("Checkpoint");
  if (!group) return;
  const auto version = group->number("Version");
  if (!(version >= 1)) damaged("Version");
  if (*version > checkpoint_version) {
    throw InputError(fmt::format(
        "it is a checkpoint of version {}, and this Polyglow reads up to {}; use a later Polyglow", *version,
        checkpoint_version));
  }
}

void read_checkpoint(const Hdf5Group& root, Snapshot& snapshot) {
  const auto group = root.group("Checkpoint");
  if (!group) return;
  auto restart = std::make_shared<Restart>();
  if (group->number("Version") >= 2) read_stored_physics(*group, restart->parameters);
  visit(Reader{*group}, *restart, snapshot.staging, snapshot.particles.size(),
        group->number("Version").value());
  if (group->number("Version") >= 4) read_choices(*group, snapshot, restart->parameters);
  check_ranges(*restart);
  read_view(*group, snapshot.staging);
  snapshot.restart = std::move(restart);
}

void write_checkpoint(const NewGroup& root, const Snapshot& snapshot) {
  const NewGroup group = root.add_group("Checkpoint");
  group.set("Version", checkpoint_version, Stored::i32);
  visit(Writer{group}, *snapshot.restart, snapshot.staging, snapshot.particles.size(), checkpoint_version);
  write_physics(group, snapshot.restart->parameters);
  write_choices(group, snapshot);
  write_view(group, snapshot.staging);
}

}  // namespace polyglow
