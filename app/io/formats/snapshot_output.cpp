#include "app/io/formats/snapshot_output.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "app/io/files/output_file.hpp"
#include "app/io/formats/format.hpp"
#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/units/units_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/parameters.hpp"
#include "compute/model/units/unit_conversion.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

const Format& choose_format(const fs::path& path, const std::string& asked) {
  const std::string extension = lower_case(path.extension().string());
  std::string name = lower_case(asked.empty() && extension.empty() ? "csv" : asked);
  if (name == "gadget") name = "gadget1";
  std::string extensions;
  for (const Format& format : all_formats()) {
    if (format.write == nullptr) continue;
    if (name.empty() ? format.extensions.find(extension + ' ') != std::string_view::npos
                     : name == format.name)
      return format;
    extensions += format.extensions;
  }
  if (!name.empty())
    throw InputError(
        fmt::format("{} is '{}'; it must be one of {}", option_name("format"), asked, format_names()));
  throw InputError(fmt::format("no format has the extension of '{}'; end the name in one of {}or give {}",
                               path.string(), extensions, option_name("format")));
}

/// What a format that sorts particles into types of its own does to some consecutive particles.
struct StoredTypes {
  std::bitset<max_types> changed;
  bool sorted = true;
  std::size_t first = 0;  ///< The stored type of the first particle.
  std::size_t last = 0;
};

void add_type_losses(const Format& format, bool in_parts, const Snapshot& snapshot,
                     std::vector<std::string>& lost) {
  if (snapshot.count() == 0) return;
  StoredTypes own{.changed = {}, .first = format.stored_type(snapshot.particles.front().component.type)};
  for (const Particle& particle : snapshot.particles) {
    const std::size_t type = format.stored_type(particle.component.type);
    if (type != static_cast<std::size_t>(particle.component.type))
      own.changed.set(static_cast<std::size_t>(particle.component.type));
    own.sorted = std::exchange(own.last, type) <= type && own.sorted;
  }
  const StoredTypes all = snapshot.ranks().reduce(own, [](const StoredTypes& a, const StoredTypes& b) {
    return StoredTypes{a.changed | b.changed, a.sorted && b.sorted && a.last <= b.first, a.first, b.last};
  });
  for (std::size_t type = 0; type < max_types; ++type) {
    if (!all.changed[type]) continue;
    lost.push_back(fmt::format("type {}, which becomes {}",
                               type < type_count ? std::string(type_names.at(type)) : std::to_string(type),
                               type_names.at(format.stored_type(static_cast<ParticleType>(type)))));
  }
  if (!all.sorted || (in_parts && all.first != all.last))
    lost.emplace_back("the order, since it sorts particles by type");
}

/// Returns the snapshot's units and cosmology, with one particle whose mass, speed and softening are 1.
/// Converting this shows cheaply what converting the whole would do.
Snapshot unit_sample(const Snapshot& snapshot) {
  return {.particles = {{0, 1, {}, {1, 0, 0}}},
          .time = snapshot.time,
          .gravitational_constant = snapshot.gravitational_constant,
          .softening = 1,
          .units = snapshot.units,
          .box_size = snapshot.box_size,
          .cosmology = snapshot.cosmology};
}

bool is_same_sample(const Snapshot& a, const Snapshot& b) {
  return std::tie(a.particles, a.gravitational_constant, a.units, a.cosmology) ==
         std::tie(b.particles, b.gravitational_constant, b.units, b.cosmology);
}

}  // namespace

SnapshotOutput::SnapshotOutput(fs::path path, WriteOptions options)
    : path_(std::move(path)), options_(std::move(options)), format_(&choose_format(path_, options_.format)) {
  const auto refuse = [&](bool asked, Format::Trait trait, const char* key) {
    if (asked && !format_->has(trait))
      throw InputError(fmt::format("{} is for {}, not {}; leave it out", option_name(key),
                                   format_families(trait, "and"), format_->name));
  };
  refuse(options_.files > 1, Format::parts, "files");
  refuse(options_.big_endian.has_value(), Format::byte_orders, "byte_order");
  refuse(options_.compress, Format::compression, "compress");
}

std::string_view SnapshotOutput::format() const {
  return format_->name;
}

std::vector<fs::path> SnapshotOutput::files() const {
  std::vector<fs::path> all =
      part_names(path_, options_.files, format_->has(Format::part_number_before_extension));
  if (is_stream(path_)) return all;
  if (format_->sidecars != nullptr) {
    for (const fs::path& sidecar : format_->sidecars(path_)) all.push_back(sidecar);
  }
  if (format_->has(Format::units_file)) all.push_back(units_file_path(path_));
  return all;
}

bool SnapshotOutput::holds_potentials() const {
  return format_->has(Format::potentials);
}

bool SnapshotOutput::holds_accelerations() const {
  return format_->has(Format::accelerations);
}

Losses SnapshotOutput::losses(const Snapshot& snapshot) const {
  Communicator& ranks = snapshot.ranks();
  const auto lacks = [&](Format::Trait trait) { return !format_->has(trait); };
  Losses lost;
  if (format_->stored_type != nullptr)
    add_type_losses(*format_, options_.files > 1, snapshot, lost.of_particles);
  if (lacks(Format::groups) &&
      any_particle(snapshot, [](const Particle& p) { return p.component.group != 0; }))
    lost.of_particles.emplace_back("the groups");
  if (lacks(Format::softenings) && !snapshot.softenings.empty())
    lost.of_particles.emplace_back("the softenings");
  if (format_->rounds != nullptr && format_->rounds(snapshot, options_))
    lost.of_particles.push_back(fmt::format(
        "the digits beyond 32-bit reals{}",
        has_choice_of_reals() ? fmt::format(" ({} keeps them)", option_name("precision", "double")) : ""));

  if (lacks(Format::time) && snapshot.time != 0 && !snapshot.cosmology)
    lost.of_header.push_back(fmt::format("the time, {}", snapshot.time));
  if (lacks(Format::common_softening) && snapshot.softening)
    lost.of_header.push_back(fmt::format("the softening (open it with {})",
                                         option_name("softening", fmt::format("{}", *snapshot.softening))));
  if (!lacks(Format::softenings) && lacks(Format::softening_kernel) &&
      snapshot.kernel != format_->implied_kernel && stated_softening(snapshot) > 0)
    lost.of_header.push_back(fmt::format("the softening's kernel (open it with {})",
                                         option_name("softening_kernel", name_of(snapshot.kernel))));
  if (!lacks(Format::units_file) && snapshot.units && ranks.any(ranks.is_root() && is_stream(path_)))
    lost.of_header.emplace_back("the units, which need a file beside it");
  return lost;
}

void SnapshotOutput::convert(Snapshot& snapshot) const {
  if (options_.as_stored) return relabel_conventions(snapshot, format_->conventions);
  try {
    format_->convert != nullptr ? format_->convert(snapshot, path_)
                                : convert_conventions(snapshot, format_->conventions);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("'{}' would not be read as the same system: {}. To write the values as they "
                    "are all the same, {}",
                    path_.string(), error.what(), switch_on("as_stored")));
  }
}

std::string SnapshotOutput::conversion(const Snapshot& snapshot) const {
  Snapshot sample = unit_sample(snapshot);
  convert(sample);
  const Particle& first = sample.particles.front();
  std::vector<std::string> changes;
  for (const auto& [name, factor] :
       {std::pair{"lengths", *sample.softening}, {"masses", first.mass}, {"velocities", first.velocity.x}}) {
    if (std::abs(factor - 1) > 1e-9) changes.push_back(fmt::format("{} times {:.6g}", name, factor));
  }
  if (changes.empty()) return {};
  return fmt::format("{}, as the readers of {} expect ({} keeps the values)", fmt::join(changes, ", "),
                     format_->name, option_name("as_stored"));
}

bool SnapshotOutput::has_choice_of_reals() const {
  return format_->has(Format::choice_of_reals);
}

std::string SnapshotOutput::unusual_widths(const Snapshot& snapshot) const {
  return format_->unusual_widths != nullptr ? format_->unusual_widths(snapshot, options_) : "";
}

StoredFields SnapshotOutput::prepare(OtherFields fields, const Snapshot& snapshot) const {
  Snapshot sample = unit_sample(snapshot);
  convert(sample);
  FieldFactors factors{*sample.softening, sample.particles.front().mass};
  // Energies have no factors of a or h, as velocities may.
  if (sample.units && snapshot.units)
    factors.squared_speed = std::pow(snapshot.units->velocity / sample.units->velocity, 2);
  return prepare_fields(std::move(fields), snapshot, format_->field_storage,
                        conversion(snapshot).empty() ? FieldFactors() : factors);
}

void SnapshotOutput::write(const Snapshot& snapshot, const StoredFields& stored) const {
  WriteOptions options = options_;
  options.fields = &stored.fields;
  Communicator& ranks = snapshot.ranks();
  // A conversion may depend on the files in the folder, so the root decides.
  bool unchanged = false;
  ranks.together([&] {
    if (!ranks.is_root()) return;
    Snapshot sample = unit_sample(snapshot);
    convert(sample);
    unchanged = is_same_sample(sample, unit_sample(snapshot));
  });
  if (ranks.any(unchanged)) return format_->write(path_, snapshot, options);
  Snapshot converted;
  ranks.together([&] { converted = snapshot; });
  convert(converted);
  format_->write(path_, converted, options);
}

std::string format_names() {
  std::string names;
  for (const Format& format : all_formats()) {
    if (format.write != nullptr) names.append(names.empty() ? "" : ", ").append(format.name);
  }
  return names;
}

}  // namespace polyglow
