#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>

#include "app/io/files/input_file.hpp"
#include "app/io/files/shared_output.hpp"
#include "app/io/formats/gadget/gadget_layout.hpp"
#include "app/io/formats/tipsy/tipsy.hpp"
#include "app/io/formats/tipsy/tipsy_layout.hpp"
#include "app/io/formats/tipsy/tipsy_units.hpp"
#include "app/io/text/fields.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_tipsy_particles = std::numeric_limits<std::int32_t>::max();

double tipsy_softening(const Snapshot& snapshot, std::size_t row) {
  return tipsy_softening_factor *
         (snapshot.softenings.empty() ? snapshot.softening.value_or(0) : snapshot.softenings[row]);
}

double tipsy_potential(const Snapshot& snapshot, std::size_t row) {
  return snapshot.potentials.empty() ? 0 : snapshot.potentials[row];
}

/// Throws InputError if Tipsy's 32-bit numbers cannot hold the count, or a value of this rank's.
void check_tipsy_ranges(const Snapshot& snapshot) {
  if (snapshot.count() > most_tipsy_particles) {
    throw InputError(fmt::format("Tipsy counts at most {} particles, and there are {}; write HDF5 instead",
                                 most_tipsy_particles, snapshot.count()));
  }
  for (std::size_t row = 0; row < snapshot.particles.size(); ++row) {
    const Particle& p = snapshot.particles[row];
    for (const double value :
         {p.mass, p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y, p.velocity.z,
          tipsy_softening(snapshot, row), tipsy_potential(snapshot, row)}) {
      if (std::abs(value) > std::numeric_limits<float>::max() ||
          (value == p.mass && value > 0 && value < std::numeric_limits<float>::min())) {
        throw InputError(
            fmt::format("particle {} has the value {}, beyond Tipsy's 32-bit reals; write HDF5 instead",
                        snapshot.first() + row + 1, value));
      }
    }
  }
}

FileSections tipsy_sections(const Snapshot& snapshot, const TypedRows& rows, bool swapped,
                            const std::map<std::string, OtherField>& others) {
  std::string header(32, '\0');
  BinaryEncoder fields(header.data(), swapped);
  const auto put_count = [&](std::size_t value) { fields.put(static_cast<std::uint32_t>(value)); };
  fields.put(snapshot.time);
  put_count(snapshot.count());
  put_count(3);
  for (const TipsyFamily& family : tipsy_families)
    put_count(rows.count(static_cast<std::size_t>(family.type)));
  FileSections sections{root_section(snapshot.ranks(), header)};
  for (const TipsyFamily& family : tipsy_families) {
    const Rows own = rows.of(static_cast<std::size_t>(family.type));
    std::vector<std::pair<std::size_t, const OtherField*>> filled;
    for (std::size_t k = 0; k < family.floats; ++k) {
      if (const char* name = family.names.at(k); name != nullptr && others.contains(name))
        filled.emplace_back(7 + k, &others.at(name));
    }
    const auto put_row = [&snapshot, own, family, filled](BinaryEncoder& out, std::size_t i) {
      const Particle& p = snapshot.particles[own[i]];
      std::array<double, 12> row{p.mass,       p.position.x, p.position.y, p.position.z,
                                 p.velocity.x, p.velocity.y, p.velocity.z};
      row.at(7 + family.softening) = tipsy_softening(snapshot, own[i]);
      row.at(6 + family.floats) = tipsy_potential(snapshot, own[i]);
      for (const auto& [place, field] : filled) {
        if (!std::isnan(field->reals[own[i]])) row.at(place) = field->reals[own[i]];
      }
      for (const double value : std::span(row).first(7 + family.floats)) out.put(static_cast<float>(value));
    };
    sections.push_back(binary_section(own.size(), (7 + family.floats) * sizeof(float), swapped, put_row));
  }
  return sections;
}

FileSections tipsy_id_sections(const Snapshot& snapshot, const TypedRows& rows) {
  FileSections sections{root_section(snapshot.ranks(), fmt::format("{}\n", snapshot.count()))};
  for (const TipsyFamily& family : tipsy_families) {
    const Rows own = rows.of(static_cast<std::size_t>(family.type));
    sections.push_back(text_section(own.size(), [&snapshot, own](std::string& text, std::size_t i) {
      text.append(id_text(snapshot.particles[own[i]].id, snapshot.unsigned_ids)).push_back('\n');
    }));
  }
  return sections;
}

/// Collective. Returns whether each particle's id is its place in the file.
bool tipsy_ids_count_up(const Snapshot& snapshot, const TypedRows& rows) {
  bool counting = true;
  std::size_t start = 0;
  for (const TipsyFamily& family : tipsy_families) {
    const auto type = static_cast<std::size_t>(family.type);
    std::size_t place = start + rows.before(type);
    counting = counting && std::ranges::all_of(rows.of(type), [&](std::size_t row) {
                 return std::cmp_equal(snapshot.particles[row].id, place++);
               });
    start += rows.count(type);
  }
  return snapshot.ranks().all(counting);
}

/// `big_endian` applies unless the options give a byte order.
void write_tipsy(const fs::path& path, const Snapshot& snapshot, const WriteOptions& options,
                 bool big_endian) {
  Communicator& ranks = snapshot.ranks();
  ranks.together([&] { check_tipsy_ranges(snapshot); });
  const TypedRows rows(snapshot, tipsy_type);
  const Sidecars sidecars = tipsy_sidecars(snapshot, path, !options.as_stored);
  const bool counting = tipsy_ids_count_up(snapshot, rows);
  SharedOutput output(ranks);
  output.add(path, tipsy_sections(snapshot, rows, needs_byte_swap(options.big_endian.value_or(big_endian)),
                                  options.other_fields()));
  std::error_code absent;
  if (ranks.any(ranks.is_root() && !is_stream(path) &&
                (!counting || fs::exists(tipsy_ids_path(path), absent))))
    output.add(tipsy_ids_path(path), tipsy_id_sections(snapshot, rows));
  output.commit(sidecars);
}

}  // namespace

std::size_t tipsy_type(ParticleType type) {
  if (type == ParticleType::disk || type == ParticleType::bulge) type = ParticleType::star;
  return static_cast<std::size_t>(type >= ParticleType::boundary ? ParticleType::halo : type);
}

bool tipsy_rounds(const Snapshot& snapshot, const WriteOptions& /*options*/) {
  return !fits_single(snapshot, TypedRows(snapshot, tipsy_type), std::vector<double>(type_count));
}

std::vector<fs::path> tipsy_sidecar_paths(const fs::path& path) {
  return {tipsy_ids_path(path), tipsy_parameters_path(path)};
}

void write_standard_tipsy(const fs::path& path, const Snapshot& snapshot, const WriteOptions& options) {
  write_tipsy(path, snapshot, options, true);
}

void write_native_tipsy(const fs::path& path, const Snapshot& snapshot, const WriteOptions& options) {
  write_tipsy(path, snapshot, options, false);
}

}  // namespace polyglow
