#include "app/io/formats/hdf5/plain_hdf5.hpp"

#include <fmt/ranges.h>

#include <deque>
#include <utility>

#include "app/io/files/same_input.hpp"
#include "app/io/formats/arrays/particle_arrays.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "app/io/formats/table/comment_parser.hpp"
#include "app/io/formats/units/gadget_parameters.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// Groups can contain each other in a cycle, so the search needs a limit.
constexpr std::size_t most_groups = 300;

struct DataGroup {
  Hdf5Group group;
  std::vector<std::string> datasets;
};

void refuse_other_library(const Hdf5Group& group) {
  if (group.text("unit_registry_json"))
    throw InputError(
        "it is yt's saved data, whose units are not read; load it with yt, and save the mass, position "
        "and velocity, in units of your choice, with numpy.savez");
  if (group.has("AMUSE_INF") || (group.has("attributes") && group.has("keys")))
    throw InputError(
        "it is AMUSE's HDF5, which is not read; load it with read_set_from_file, and save the mass, position "
        "and velocity, in units of your choice, with numpy.savez");
  if (group.text("pandas_type"))
    throw InputError(
        "it is pandas's HDF5, which is not read; load it with read_hdf, and save it with to_csv");
}

/// Returns the groups that have positions, or, if none has, those that have any datasets.
std::vector<DataGroup> find_data(const Hdf5Group& root) {
  std::vector<DataGroup> found;
  std::deque waiting{root};
  for (std::size_t seen = 1; !waiting.empty(); waiting.pop_front()) {
    const Hdf5Group& group = waiting.front();
    refuse_other_library(group);
    if (auto datasets = group.own_datasets(); !datasets.empty())
      found.push_back({group, std::move(datasets)});
    for (const std::string& child : group.own_groups()) {
      if (++seen <= most_groups) waiting.push_back(group.group(child).value());
    }
  }
  const auto lacks_positions = [](const DataGroup& one) {
    return std::ranges::none_of(one.datasets, is_position_array);
  };
  if (!std::ranges::all_of(found, lacks_positions)) std::erase_if(found, lacks_positions);
  return found;
}

ParticleArray array_of(const std::string& name, const Hdf5Dataset& dataset) {
  const Hdf5Shape shape = dataset.shape();
  const auto read = [dataset, shape](bool transposed, std::span<const std::size_t> columns, Share rows,
                                     const TakeBatch& take) {
    dataset.require(shape.rows, shape.width);
    const Stored as = !shape.is_integer ? Stored::f64 : shape.is_unsigned ? Stored::u64 : Stored::i64;
    const NumberType type{!shape.is_integer ? 'f' : shape.is_unsigned ? 'u' : 'i'};
    // Reading whole rows is much quicker than reading single columns, unless the rows are wide.
    const std::size_t width = !transposed && shape.width <= 4 ? shape.width : 1;
    for (std::size_t i = 0; i < (width > 1 ? 1 : columns.size()); ++i) {
      const auto own = width > 1 ? columns : columns.subspan(i, 1);
      Hdf5Reading reading{
          dataset, width, as, [&](std::size_t first, std::size_t count, const void* values) {
            for (const std::size_t column : own)
              take({column, first, count, type,
                    static_cast<const char*>(values) + (width > 1 ? 8 * column : 0), 8 * width});
          }};
      if (width == 1) (transposed ? reading.only_row : reading.only_column) = own.front();
      dataset.input().read({&reading, 1}, rows);
    }
  };
  return {
      name, shape.rows, shape.width, {}, dataset.text("units").value_or(dataset.text("unit").value_or("")),
      read};
}

std::vector<ParticleArray> arrays_in_group(const DataGroup& data, Loaded& loaded) {
  std::vector<ParticleArray> arrays;
  for (const std::string& name : data.datasets) {
    const Hdf5Dataset dataset = data.group.dataset({name.c_str()}).value();
    if (dataset.shape().is_number && dataset.shape().rank <= 2) {
      arrays.push_back(array_of(name, dataset));
    } else if (dataset.shape().rank > 2 && is_particle_array(name)) {
      throw InputError(fmt::format("{} has {} dimensions; save one time, with a row for each particle",
                                   printable(dataset.name()), dataset.shape().rank));
    } else {
      loaded.skip(name);
    }
  }
  if (arrays.empty())
    throw InputError(
        "it is HDF5 with records or text, which are not read; save the positions, velocities and masses as "
        "datasets of numbers, or the table as CSV");
  return arrays;
}

/// The group's own attributes come before the root's and the header's.
TableMetadata metadata_for(const Hdf5Group& group, const Hdf5Group& root) {
  std::vector holders{group, root};
  for (const std::string& name : root.own_groups()) {
    if (lower_case(name) == "header" || lower_case(name) == "units")
      holders.push_back(root.group(name).value());
  }
  CommentParser comments;
  GadgetParameters parameters;
  for (const Hdf5Group& holder : holders) {
    parameters.add(holder);
    for (const char* name : {"units", "length_unit", "mass_unit", "velocity_unit", "time_unit"}) {
      if (const auto text = holder.text(name)) comments.add_units("units: " + *text);
    }
  }
  TableMetadata metadata = comments.metadata();
  const auto time = parameters.finite({"time", "Time", "t"});
  const auto redshift = parameters.finite({"Redshift"});
  // A file with Gadget's attributes is taken to have Gadget's conventions too.
  const Description stated = parameters.describe(time.value_or(redshift ? 1 / (1 + *redshift) : 0));
  metadata.cosmology = stated.cosmology;
  for (const auto& [name, value] :
       {std::pair{"G", parameters.positive({"G", "GravityConstantInternal"})},
        {"time", time},
        {"box_size", parameters.positive({"BoxSize"})},
        {"redshift", stated.cosmology ? std::nullopt : parameters.positive({"redshift", "Redshift"})},
        {"unit_length_cm", stated.length},
        {"unit_mass_g", stated.mass},
        {"unit_velocity_cm_s", stated.velocity}}) {
    if (value) metadata.add(name, *value);
  }
  return metadata;
}

std::optional<ParticleType> type_of(const DataGroup& data) {
  return type_named(lower_case(data.group.name().substr(data.group.name().rfind('/') + 1)));
}

/// Returns the groups that make up the system.
std::vector<DataGroup> find_components(const Hdf5Group& root) {
  if (is_halo_catalogue(root))
    throw InputError(
        "it is a catalogue of haloes, and has no particles; give the snapshot that goes with it");
  std::vector<DataGroup> found = find_data(root);
  if (found.empty()) throw InputError("it is HDF5, but has no datasets; give a snapshot");
  // Several groups are one system only if they are named for types of particles.
  if (found.size() > 1 &&
      !std::ranges::all_of(found, [](const DataGroup& one) { return type_of(one).has_value(); })) {
    throw InputError(
        fmt::format("it has particles' datasets in several groups, such as '{}/' and '{}/'; copy the one "
                    "that you want into "
                    "a file of its own",
                    printable(found[0].group.name()), printable(found[1].group.name())));
  }
  return found;
}

/// Collective. Joins components, each of which is divided by itself, into one system. The first describes it.
Loaded join_components(std::vector<Loaded> parts, const ReadOptions& options) {
  if (parts.size() == 1) return std::move(parts.front());
  Loaded whole;
  std::vector<Snapshot> components;
  std::size_t count = 0;
  bool softened = false;
  OtherFields other_fields;
  for (Loaded& part : parts) {
    other_fields.append(std::exchange(part.other_fields, {}), count);
    count += part.snapshot.count();
    softened = softened || !part.snapshot.softenings.empty();
    components.push_back({.particles = std::exchange(part.snapshot.particles, {}),
                          .softenings = std::exchange(part.snapshot.softenings, {}),
                          .division = std::exchange(part.snapshot.division, {})});
    if (components.size() == 1) whole = part;
    whole.snapshot.unsigned_ids = whole.snapshot.unsigned_ids || part.snapshot.unsigned_ids;
    for (const std::string& note : part.notes) whole.note(note);
    for (const std::string& field : part.unread) whole.skip(field);
  }
  whole.other_fields = std::move(other_fields);
  BlockCursor cursor(reserve_slice(whole.snapshot, count, options));
  for (Snapshot& component : components) {
    const Slice slice = component.slice();
    const Share wanted = cursor.next(slice.count());
    const auto append = [&](auto& from, auto& to) {
      const auto rows = move_rows(slice.ranks(), std::move(from), slice.own(), wanted);
      read_together(*options.ranks, [&] { to.insert(to.end(), rows.begin(), rows.end()); });
    };
    append(component.particles, whole.snapshot.particles);
    if (!softened) continue;
    read_together(*options.ranks, [&] { component.softenings.resize(slice.own().count); });
    append(component.softenings, whole.snapshot.softenings);
  }
  return whole;
}

}  // namespace

bool is_halo_catalogue(const Hdf5Group& root) {
  constexpr std::array groups{"Group", "Subhalo", "FOF", "TreeHalos", "Groups", "BoundSubhalo"};
  return std::ranges::any_of(groups, [&](const char* name) { return root.has(name); }) ||
         (root.has("Header") && root.group("Header")->number("Ngroups_Total"));
}

Loaded read_plain_hdf5(const Hdf5Group& root, const std::filesystem::path& path, const ReadOptions& options) {
  Communicator& ranks = *options.ranks;
  const std::vector<DataGroup> found = read_together(ranks, [&] { return find_components(root); });
  if (options.on_progress) root.input().on_rows = [&](std::size_t) { options.on_progress(0); };
  std::vector<Loaded> parts;
  for (const DataGroup& data : found) {
    Loaded part;
    TableMetadata metadata = read_together(ranks, [&] { return metadata_for(data.group, root); });
    read_particle_arrays(read_together(ranks, [&] { return arrays_in_group(data, part); }),
                         std::move(metadata), options, part);
    Snapshot& own = part.snapshot;
    if (own.count() == 0) continue;
    if (const auto type = type_of(data)) {
      for (Particle& particle : own.particles) particle.component.type = *type;
    }
    const Snapshot& first = parts.empty() ? own : parts.front().snapshot;
    if (!parts.empty() && (own.units != first.units || own.time != first.time ||
                           own.gravitational_constant != first.gravitational_constant))
      throw InputError("its groups have different units, G or times; save each in a file of its own");
    parts.push_back(std::move(part));
  }
  Loaded loaded = join_components(std::move(parts), options);
  loaded.format = "hdf5";
  loaded.files = {path};
  root.input().sources.erase(path);
  loaded.files.insert(loaded.files.end(), root.input().sources.begin(), root.input().sources.end());
  require_same_input(ranks, std::span(loaded.files).subspan(1));
  return loaded;
}

}  // namespace polyglow
