#include "app/io/formats/snapshot_output.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "app/io/files/output_file.hpp"
#include "app/io/formats/common/units_file.hpp"
#include "app/io/formats/gadget/gadget.hpp"
#include "app/io/formats/gadget/gadget_layout.hpp"
#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/numpy/npy.hpp"
#include "app/io/formats/table/csv.hpp"
#include "app/io/formats/tipsy/tipsy.hpp"
#include "app/io/formats/tipsy/tipsy_units.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/parameters.hpp"
#include "compute/model/units/unit_conversion.hpp"

namespace polyglow {

namespace fs = std::filesystem;

struct SnapshotOutput::Format {
  std::string_view name;
  std::string_view extensions;  ///< Each followed by a space.
  unsigned traits;
  std::size_t (*type_for)(ParticleType);  ///< If it sorts particles into types of its own.
  /// Gives a snapshot the values that the format's readers take for the same physical system.
  void (*convert)(Snapshot&, const fs::path&);
  void (*write)(const fs::path&, const Snapshot&, const WriteOptions&);
};

namespace {

/// What a format holds, and which options it has.
enum Trait : unsigned {
  groups = 1U << 0U,
  softenings = 1U << 1U,
  doubles = 1U << 2U,
  potentials = 1U << 3U,
  accelerations = 1U << 4U,
  clock = 1U << 5U,
  kernel = 1U << 6U,
  units_file = 1U << 7U,  ///< G, the units and the cosmology are, in part, in a file beside it.
  one_softening = 1U << 8U,
  parts = 1U << 9U,
  byte_orders = 1U << 10U,
  compression = 1U << 11U,
};
constexpr unsigned tabular = groups | softenings | doubles | potentials | accelerations;
constexpr unsigned gadget = clock | units_file | parts | byte_orders;
constexpr unsigned tipsy = softenings | one_softening | potentials | clock | units_file | byte_orders;

using Format = SnapshotOutput::Format;
using Path = const fs::path&;
using Given = const WriteOptions&;

void to_gadget_conventions(Snapshot& snapshot, Path /*path*/) {
  convert_conventions(snapshot, gadget_conventions);
}

/// The binary formats have no place for units, and yt takes the usual ones.
void to_gadget_units(Snapshot& snapshot, Path path) {
  to_gadget_conventions(snapshot, path);
  if (snapshot.units && !snapshot.units->is_near(gadget_units)) convert_units(snapshot, gadget_units);
}

// clang-format off
constexpr std::array formats{
    Format{"csv", ".csv .txt ", tabular, nullptr, to_gadget_conventions,
           [](Path p, const Snapshot& s, Given) { write_csv(p, s); }},
    Format{"tsv", ".tsv ", tabular, nullptr, to_gadget_conventions,
           [](Path p, const Snapshot& s, Given) { write_csv(p, s, '\t'); }},
    Format{"npy", ".npy ", tabular, nullptr, to_gadget_conventions,
           [](Path p, const Snapshot& s, Given) { write_npy(p, s); }},
    Format{"hdf5", ".hdf5 .h5 ", tabular | clock | kernel | one_softening | parts | compression, nullptr,
           to_gadget_conventions, write_gadget_hdf5},
    Format{"gadget1", ".gadget .gadget1 .dat ", gadget, gadget_type, to_gadget_units,
           [](Path p, const Snapshot& s, Given o) { write_gadget(p, s, o, false); }},
    Format{"gadget2", ".gadget2 ", gadget | potentials | accelerations, gadget_type, to_gadget_units,
           [](Path p, const Snapshot& s, Given o) { write_gadget(p, s, o, true); }},
    Format{"tipsy", ".tipsy .std .bin ", tipsy, tipsy_type, convert_for_tipsy,
           [](Path p, const Snapshot& s, Given o) { write_tipsy(p, s, o, true); }},
    Format{"tipsy-native", "", tipsy, tipsy_type, convert_for_tipsy,
           [](Path p, const Snapshot& s, Given o) { write_tipsy(p, s, o, false); }}};
// clang-format on

const Format& choose_format(const fs::path& path, const std::string& asked) {
  const std::string extension = lower_case(path.extension().string());
  std::string name = lower_case(asked.empty() && extension.empty() ? "csv" : asked);
  if (name == "gadget") name = "gadget1";
  std::string extensions;
  for (const Format& format : formats) {
    if (name.empty() ? format.extensions.find(extension + ' ') != std::string_view::npos
                     : name == format.name)
      return format;
    extensions += format.extensions;
  }
  if (!name.empty())
    throw InputError(fmt::format("--format is '{}'; it must be one of {}", asked, format_names()));
  throw InputError(
      fmt::format("no format has the extension of '{}'; end the name in one of {}or give --format",
                  path.string(), extensions));
}

void add_type_losses(const Format& format, bool in_parts, const Particles& particles,
                     std::vector<std::string>& lost) {
  std::set<std::size_t> changed;
  bool sorted = true;
  std::size_t last = 0;
  for (const Particle& particle : particles) {
    const std::size_t type = format.type_for(particle.component.type);
    if (type != static_cast<std::size_t>(particle.component.type))
      changed.insert(static_cast<std::size_t>(particle.component.type));
    sorted = sorted && std::exchange(last, type) <= type;
  }
  for (const std::size_t type : changed) {
    lost.push_back(fmt::format("type {}, which becomes {}",
                               type < type_count ? std::string(type_names.at(type)) : std::to_string(type),
                               type_names.at(format.type_for(static_cast<ParticleType>(type)))));
  }
  if (!sorted || (in_parts && format.type_for(particles.front().component.type) != last))
    lost.emplace_back("the order, since it sorts particles by type");
}

void add_rounding(const Format& format, const WriteOptions& options, const Particles& particles,
                  std::vector<std::string>& lost) {
  const bool is_gadget = format.type_for == gadget_type;
  if (is_gadget && gadget_has_doubles(particles, options)) return;
  const TypedRows rows(particles, gadget_type);
  if (fits_single(particles, rows,
                  is_gadget ? mass_table(particles, rows, format.name == "gadget2")
                            : std::vector<double>(type_count)))
    return;
  lost.push_back(
      fmt::format("the digits beyond 32-bit reals{}", is_gadget ? " (--precision double keeps them)" : ""));
}

/// What the snapshot says of its values, with one particle whose mass, speed and softening are 1. A
/// conversion of this shows what one of the whole would do.
Snapshot probe_of(const Snapshot& snapshot) {
  return {.particles = {{0, 1, {}, {1, 0, 0}}},
          .time = snapshot.time,
          .gravitational_constant = snapshot.gravitational_constant,
          .softening = 1,
          .units = snapshot.units,
          .box_size = snapshot.box_size,
          .cosmology = snapshot.cosmology};
}

bool is_same_probe(const Snapshot& a, const Snapshot& b) {
  return std::tie(a.particles, a.gravitational_constant, a.units, a.cosmology) ==
         std::tie(b.particles, b.gravitational_constant, b.units, b.cosmology);
}

}  // namespace

SnapshotOutput::SnapshotOutput(fs::path path, WriteOptions options)
    : path_(std::move(path)), options_(std::move(options)), format_(&choose_format(path_, options_.format)) {
  const auto refuse = [&](bool asked, Trait trait, const char* option, const char* suited) {
    if (asked && (format_->traits & trait) == 0)
      throw InputError(fmt::format("{} is for {}, not {}; leave it out", option, suited, format_->name));
  };
  refuse(options_.files > 1, parts, "--files", "Gadget and HDF5");
  refuse(options_.big_endian.has_value(), byte_orders, "--byte-order", "Gadget and Tipsy");
  refuse(options_.compress, compression, "--compress", "HDF5");
}

std::string_view SnapshotOutput::format() const {
  return format_->name;
}

std::vector<fs::path> SnapshotOutput::files() const {
  std::vector<fs::path> all = part_names(path_, options_.files, format_->write == write_gadget_hdf5);
  if (is_stream(path_)) return all;
  if (format_->type_for == tipsy_type)
    all.insert(all.end(), {tipsy_ids_path(path_), tipsy_parameters_path(path_)});
  if ((format_->traits & units_file) != 0) all.push_back(units_file_path(path_));
  return all;
}

bool SnapshotOutput::holds_potentials() const {
  return (format_->traits & potentials) != 0;
}

bool SnapshotOutput::holds_accelerations() const {
  return (format_->traits & accelerations) != 0;
}

Losses SnapshotOutput::losses(const Snapshot& snapshot) const {
  const Particles& particles = snapshot.particles;
  const auto lacks = [&](Trait trait) { return (format_->traits & trait) == 0; };
  Losses lost;
  if (format_->type_for != nullptr)
    add_type_losses(*format_, options_.files > 1, particles, lost.of_particles);
  if (lacks(groups) && std::any_of(particles.begin(), particles.end(),
                                   [](const Particle& p) { return p.component.group != 0; }))
    lost.of_particles.emplace_back("the groups");
  if (lacks(softenings) && !snapshot.softenings.empty()) lost.of_particles.emplace_back("the softenings");
  if (lacks(doubles)) add_rounding(*format_, options_, particles, lost.of_particles);

  if (lacks(clock) && snapshot.time != 0 && !snapshot.cosmology)
    lost.of_header.push_back(fmt::format("the time, {}", snapshot.time));
  if (lacks(one_softening) && snapshot.softening)
    lost.of_header.push_back(fmt::format("the softening (open it with --softening {})", *snapshot.softening));
  const SofteningKernel read_as =
      format_->type_for == tipsy_type ? SofteningKernel::spline : SofteningKernel::plummer;
  if (!lacks(softenings) && lacks(kernel) && snapshot.kernel != read_as && stated_softening(snapshot) > 0)
    lost.of_header.push_back(
        fmt::format("the softening's kernel (open it with --softening-kernel {})", name_of(snapshot.kernel)));
  if (!lacks(units_file) && is_stream(path_) && snapshot.units)
    lost.of_header.emplace_back("the units, which need a file beside it");
  return lost;
}

void SnapshotOutput::convert(Snapshot& snapshot) const {
  if (options_.as_stored)
    return relabel_conventions(snapshot,
                               format_->type_for == tipsy_type ? tipsy_conventions : gadget_conventions);
  try {
    format_->convert(snapshot, path_);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("'{}' would not be read as the same system: {}. To write the values as they "
                    "are all the same, add --as-stored",
                    path_.string(), error.what()));
  }
}

std::string SnapshotOutput::conversion(const Snapshot& snapshot) const {
  Snapshot probe = probe_of(snapshot);
  convert(probe);
  const Particle& first = probe.particles.front();
  std::vector<std::string> changes;
  for (const auto& [name, factor] :
       {std::pair{"lengths", *probe.softening}, {"masses", first.mass}, {"velocities", first.velocity.x}}) {
    if (std::abs(factor - 1) > 1e-9) changes.push_back(fmt::format("{} times {:.6g}", name, factor));
  }
  if (changes.empty()) return {};
  return fmt::format("{}, as the readers of {} expect (--as-stored keeps the values)",
                     fmt::join(changes, ", "), format_->name);
}

bool SnapshotOutput::has_choice_of_reals() const {
  return format_->type_for == gadget_type;
}

std::string SnapshotOutput::unusual_widths(const Snapshot& snapshot) const {
  if (!has_choice_of_reals()) return {};
  if (gadget_has_doubles(snapshot.particles, options_))
    return "64-bit reals, which yt misreads in this format; HDF5 suits it";
  return gadget_has_long_ids(snapshot.particles) ? "64-bit ids, so yt needs long_ids=True" : "";
}

void SnapshotOutput::write(const Snapshot& snapshot) const {
  Snapshot probe = probe_of(snapshot);
  convert(probe);
  if (is_same_probe(probe, probe_of(snapshot))) return format_->write(path_, snapshot, options_);
  Snapshot converted = snapshot;
  convert(converted);
  format_->write(path_, converted, options_);
}

std::string format_names() {
  std::string names;
  for (const Format& format : formats) names.append(names.empty() ? "" : ", ").append(format.name);
  return names;
}

}  // namespace polyglow
