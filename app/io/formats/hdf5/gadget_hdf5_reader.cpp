#include <fmt/format.h>

#include <cmath>

#include "app/io/checkpoint/checkpoint.hpp"
#include "app/io/checkpoint/run_record.hpp"
#include "app/io/files/same_input.hpp"
#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/hdf5/gadget_attributes.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/hdf5/input_order.hpp"
#include "app/io/formats/units/parameter_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/large_list.hpp"
#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

std::vector<std::size_t> read_counts(const Hdf5Group& header, const std::string& name) {
  std::vector<std::size_t> counts;
  for (const double count : header.numbers(name)) {
    if (std::isnan(count) || count < 0 || count >= 0x1p53 || counts.size() == max_types) {
      throw InputError(
          fmt::format("/Header/{} has {} as entry {}; it must have up to {} counts, so correct it", name,
                      count, counts.size() + 1, max_types));
    }
    counts.push_back(static_cast<std::size_t>(count));
  }
  return counts;
}

/// AREPO's tracers follow other particles, and have no positions of their own.
bool are_tracers(const Hdf5Group& root, std::size_t type) {
  const auto group = type_group(root, type);
  return group && group->dataset({"TracerID", "ParentID"}) && !group->has("Coordinates");
}

/// The datasets of one type, all of which have its count of rows.
class TypeData {
 public:
  TypeData(const Hdf5Group& root, const PartHeader& header, std::size_t type)
      : type_(type),
        count_(header.counts[type]),
        table_mass_(header.masses[type]),
        group_(type_group(root, type).value()),
        positions_(open(position_datasets, 3, true)),
        velocities_(open(velocity_datasets, 3, false)),
        masses_(open(mass_datasets, 1, table_mass_ == 0)),
        ids_(open({"ParticleIDs"}, 1, false)),
        softenings_(open({"Softenings", "Softening", "Softening_KernelRadius"}, 1, false)),
        groups_(open({"PolyglowGroup"}, 1, false)),
        places_(open({"PolyglowIndex"}, 1, false)) {}

  /// Appends this rank's particles. If the file stores the index that each had before they were sorted by
  /// type, appends that to `places`.
  void read(Loaded& loaded, const GadgetAttributes& attributes, BlockCursor& cursor,
            std::vector<std::uint64_t>& places, bool other_fields) const {
    const Share own = cursor.next(count_);
    Snapshot& snapshot = loaded.snapshot;
    const std::size_t first = snapshot.particles.size();
    Particles& particles = snapshot.particles;
    std::vector<Hdf5Reading> readings;
    const auto each = [&]<typename Value>(const std::optional<Hdf5Dataset>& dataset, Stored as, Value,
                                          auto take) {
      if (!dataset) return;
      readings.push_back({*dataset, sizeof(Value) / size_of(as), as,
                          [=, &particles](std::size_t row, std::size_t count, const void* values) {
                            const std::size_t start = first + (row - own.first);
                            if (particles.size() < start + count) particles.resize(start + count);
                            for_each_row(count, [&](std::size_t i) {
                              take(start + i, static_cast<const Value*>(values)[i]);
                            });
                          }});
    };
    const double spacing = attributes.position_step(*positions_);
    each(positions_, Stored::f64, glm::dvec3(), [&](std::size_t i, glm::dvec3 position) {
      particles[i] = {static_cast<std::int64_t>(cursor.first() + i),
                      table_mass_,
                      spacing * position,
                      {},
                      {static_cast<ParticleType>(type_)}};
    });
    if (!velocities_)
      loaded.note(fmt::format("{} has no velocities, so its particles are at rest", group_.name()));
    each(velocities_, Stored::f64, glm::dvec3(),
         [&](std::size_t i, glm::dvec3 velocity) { particles[i].velocity = velocity; });
    each(masses_, Stored::f64, 0.0,
         [&](std::size_t i, double mass) { particles[i].mass = mass != 0 ? mass : table_mass_; });
    const bool is_unsigned = ids_ && ids_->shape().is_unsigned;
    std::atomic<bool> large_ids = false;
    each(ids_, is_unsigned ? Stored::u64 : Stored::i64, std::int64_t(), [&](std::size_t i, std::int64_t id) {
      particles[i].id = id;
      if (id < 0 && is_unsigned) large_ids.store(true, std::memory_order_relaxed);
    });
    each(groups_, Stored::u8, std::uint8_t(), [&](std::size_t i, std::uint8_t group) {
      particles[i].component.group = group < group_count ? group : 0;
    });
    const std::size_t earlier_places = places.size();
    if (places_) {
      reserve_large(places, particles.capacity());
      places.resize(earlier_places + own.count);
    }
    each(places_, Stored::u64, std::uint64_t(),
         [&](std::size_t i, std::uint64_t place) { places[earlier_places + i - first] = place; });
    const double type_softening = attributes.type_softening(type_);
    if (softenings_ || type_softening > 0) {
      reserve_large(snapshot.softenings, particles.capacity());
      snapshot.softenings.resize(first);
      snapshot.softenings.resize(first + own.count, type_softening);
    }
    const double extent = softenings_ ? attributes.softening_extent(*softenings_) : 1;
    each(softenings_, Stored::f64, 0.0,
         [&](std::size_t i, double value) { snapshot.softenings[i] = value / extent; });
    group_.input().read(readings, own);
    if (large_ids) snapshot.unsigned_ids = true;
    for (const std::string& child : group_.children()) {
      if (std::find(opened_.begin(), opened_.end(), group_.name() + '/' + child) == opened_.end())
        loaded.skip(child);
    }
    if (other_fields) read_others(group_, "", first, loaded.other_fields);
  }

 private:
  /// Reads the other datasets of numbers in a group and below it, for the particles from the row `first`.
  void read_others(const Hdf5Group& group, const std::string& prefix, std::size_t first,
                   OtherFields& others) const {
    for (const std::string& name : group.own_datasets()) {
      const Hdf5Dataset dataset = group.dataset({name.c_str()}).value();
      const Hdf5Shape& shape = dataset.shape();
      if (std::ranges::count(opened_, dataset.name()) > 0 || !shape.is_number || shape.rank > 2 ||
          shape.rows != count_ || shape.width == 0)
        continue;
      dataset.require(count_, shape.width);
      OtherField& field = others.field(prefix + name, shape.width);
      const auto take = [&](std::size_t row, std::size_t count, const void* values) {
        for (std::size_t k = 0, place = (first + row) * shape.width; k < count * shape.width; ++k, ++place) {
          shape.is_integer ? field.set(place, static_cast<const std::int64_t*>(values)[k])
                           : field.set(place, static_cast<const double*>(values)[k]);
        }
      };
      const Stored whole = shape.is_unsigned ? Stored::u64 : Stored::i64;
      group.input().read(
          std::array{Hdf5Reading{dataset, shape.width, shape.is_integer ? whole : Stored::f64, take}});
    }
    // EAGLE has a group of abundances within each type's.
    for (const std::string& name : prefix.empty() ? group.own_groups() : std::vector<std::string>())
      read_others(group.group(name).value(), name + '/', first, others);
  }

  std::optional<Hdf5Dataset> open(std::initializer_list<const char*> names, std::size_t width, bool needed) {
    auto dataset = group_.dataset(names);
    if (dataset) {
      dataset->require(count_, width);
      opened_.push_back(dataset->name());
    } else if (needed) {
      throw InputError(fmt::format("{} has no {}{}; write the file again with them", group_.name(),
                                   *names.begin(),
                                   width == 1 ? ", and its entry in /Header/MassTable is 0" : ""));
    }
    return dataset;
  }

  std::size_t type_;
  std::size_t count_;
  double table_mass_;
  Hdf5Group group_;
  std::vector<std::string> opened_;
  std::optional<Hdf5Dataset> positions_;
  std::optional<Hdf5Dataset> velocities_;
  std::optional<Hdf5Dataset> masses_;
  std::optional<Hdf5Dataset> ids_;
  std::optional<Hdf5Dataset> softenings_;
  std::optional<Hdf5Dataset> groups_;
  std::optional<Hdf5Dataset> places_;
};

/// Takes the counts from the datasets, since a cut-out keeps the header of the snapshot that it came from.
void count_particles(const Hdf5Group& root, PartHeader& header) {
  const std::size_t listed = header.counts.size();
  for (std::size_t type = 0; type < max_types; ++type) {
    const auto group = type_group(root, type);
    const auto positions = group ? group->dataset(position_datasets) : std::nullopt;
    // A group with other datasets is one of tracers, or is damaged.
    if (!positions && (type >= listed || (group && !group->children().empty()))) continue;
    const std::size_t count = positions ? positions->rows() : 0;
    header.counts.resize(std::max(header.counts.size(), type + 1));
    if (type < listed && header.counts[type] != count) header.recounted = true;
    header.counts[type] = count;
  }
}

PartHeader read_header(const Hdf5Group& root) {
  PartHeader header;
  if (const auto group = root.group("Header")) {
    header = {read_counts(*group, "NumPart_ThisFile"), read_counts(*group, "NumPart_Total"),
              group->numbers("MassTable"), group->number("Time").value_or(0),
              static_cast<std::size_t>(
                  std::fmin(std::fmax(group->number("NumFilesPerSnapshot").value_or(1), 1), 1e9))};
    const std::vector<std::size_t> high = read_counts(*group, "NumPart_Total_HighWord");
    for (std::size_t type = 0; type < std::min(high.size(), header.totals.size()); ++type)
      header.totals[type] += std::min<std::size_t>(high[type], 1U << 20U) << 32U;
  }
  if (header.totals.empty() && header.files == 1) header.totals = header.counts;
  count_particles(root, header);
  if (header.recounted && root.has("Checkpoint"))
    throw InputError(
        "its header does not count its particles; the checkpoint is damaged, so use an earlier one");
  if (std::any_of(header.counts.begin(), header.counts.end(),
                  [](std::size_t count) { return count > max_particles; }))
    throw InputError(
        fmt::format("it has over {} particles, which is the limit; use a part of it", max_particles));
  header.masses.resize(header.counts.size());
  return header;
}

/// Has libhdf5 go through all that a run has recorded in a group. Without the particles the record cannot be
/// checked, so only a crash counts, and errors are left for the real reading to report.
void try_record(const Hdf5Group& root, const char* name) {
  const auto attempt = [](const auto& action) {
    try {
      action();
    } catch (const InputError&) {
      return;
    }
  };
  attempt([&] {
    const auto group = root.group(name);
    if (!group) return;
    for (const std::string& child : group->children()) {
      attempt([&] {
        const Hdf5Dataset dataset = group->dataset({child.c_str()}).value();
        const std::size_t width = dataset.shape().width;
        dataset.require(dataset.rows(), width);
        if (width > 0) root.input().read(std::array{Hdf5Reading{dataset, width, Stored::f64, {}}}, Share{});
      });
    }
    for (const std::string& attribute : group->attributes()) {
      attempt([&] { static_cast<void>(group->numbers(attribute)); });
      attempt([&] { static_cast<void>(group->text(attribute)); });
    }
  });
}

}  // namespace

bool is_gadget_style(const Hdf5Group& root) {
  // yt keeps the names of a snapshot's groups, and nothing else of its layout.
  if (root.text("unit_registry_json")) return false;
  for (std::size_t type = 0; type < max_types; ++type) {
    if (root.has(fmt::format("PartType{}", type)) || root.has(fmt::format("ParticleType{}", type)))
      return true;
  }
  const std::vector<std::string> groups = root.own_groups();
  return std::ranges::find(groups, "Header") != groups.end() &&
         !root.group("Header")->numbers("NumPart_ThisFile").empty() && !root.has("FOF") &&
         !root.has("Subhalo");
}

Loaded read_gadget_hdf5(Hdf5Input& input, const fs::path& path, const ReadOptions& options) {
  Loaded loaded{.snapshot = {}, .format = "hdf5"};
  Snapshot& snapshot = loaded.snapshot;
  std::vector<std::uint64_t> places;
  bool is_checkpoint = false;
  std::optional<GadgetAttributes> attributes;
  double all_rows = 0;
  double rows_read = 0;
  input.on_rows = [&](std::size_t rows) {
    rows_read += static_cast<double>(rows);
    if (options.on_progress) options.on_progress(std::min(rows_read / all_rows, 1.0));
  };
  const auto survey = [&](const fs::path& part) {
    const Hdf5Group root = input.open(part);
    check_checkpoint_version(root);
    PartHeader header = read_header(root);
    for (std::size_t type = 0; type < header.counts.size(); ++type) {
      all_rows += static_cast<double>(header.counts[type]);
      if (header.counts[type] == 0) continue;
      if (are_tracers(root, type)) {
        header.left_out += header.counts[type];
      } else {
        const TypeData checked(root, header, type);
      }
    }
    return header;
  };
  read_parts(path, options, loaded, survey, [&](const fs::path& part, BlockCursor& cursor) {
    const Hdf5Group root = input.open(part);
    const PartHeader header = read_header(root);
    if (!attributes && header.count() > 0) attributes.emplace(root, header, used_values(path));
    for (std::size_t type = 0; type < header.counts.size(); ++type) {
      if (header.counts[type] == 0) continue;
      if (are_tracers(root, type)) {
        loaded.note(fmt::format("its tracers, of type {}, have no positions and are left out", type));
      } else {
        TypeData(root, header, type)
            .read(loaded, *attributes, cursor, places, options.other_fields && !options.trial);
      }
    }
    is_checkpoint = header.files == 1 && root.has("Checkpoint");
  });
  // The last part is still open.
  const Hdf5Group root = read_together(*options.ranks, [&] { return Hdf5Group(input, ""); });
  if (options.trial) {
    for (const char* name : {"Checkpoint", "Polyglow"}) try_record(root, name);
    return loaded;
  }
  const std::vector<fs::path> parts = loaded.files;
  if (attributes) attributes->note_source(loaded);
  for (const fs::path& part : parts) input.sources.erase(part);
  loaded.files.insert(loaded.files.end(), input.sources.begin(), input.sources.end());
  require_same_input(*options.ranks, std::span(loaded.files).subspan(parts.size()));
  if (attributes) attributes->apply(loaded);
  if (!restore_input_order(loaded, std::move(places)) && is_checkpoint)
    throw InputError(
        "its PolyglowIndex does not order its particles; the checkpoint is damaged, so use an earlier one");
  if (is_checkpoint) {
    loaded.format = "checkpoint";
    read_checkpoint(root, snapshot, *options.ranks);
  }
  read_together(*options.ranks, [&] { read_run_record(root, snapshot); });
  // The run's tables may lie in further files.
  for (const fs::path& part : loaded.files) input.sources.erase(part);
  loaded.files.insert(loaded.files.end(), input.sources.begin(), input.sources.end());
  return loaded;
}

}  // namespace polyglow
