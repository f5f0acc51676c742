#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "app/io/files/input_file.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/formats/gadget/gadget_layout.hpp"
#include "app/io/formats/tipsy/tipsy.hpp"
#include "app/io/formats/tipsy/tipsy_layout.hpp"
#include "app/io/formats/tipsy/tipsy_units.hpp"
#include "app/io/text/fields.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

void write_rows(OutputFile& out, const Snapshot& snapshot, const TypedRows& rows, bool swapped) {
  out.put(snapshot.time, swapped);
  const auto count = [&](std::size_t value) { out.put(static_cast<std::uint32_t>(value), swapped); };
  count(snapshot.particles.size());
  count(3);
  for (const TipsyFamily& family : tipsy_families)
    count(rows.of(static_cast<std::size_t>(family.type)).size());
  count(0);
  for (const TipsyFamily& family : tipsy_families) {
    for (const std::size_t i : rows.of(static_cast<std::size_t>(family.type))) {
      const Particle& p = snapshot.particles[i];
      std::array<double, 12> row{p.mass,       p.position.x, p.position.y, p.position.z,
                                 p.velocity.x, p.velocity.y, p.velocity.z};
      row.at(7 + family.softening) =
          tipsy_softening_factor *
          (snapshot.softenings.empty() ? snapshot.softening.value_or(0) : snapshot.softenings[i]);
      row.at(6 + family.floats) = snapshot.potentials.empty() ? 0 : snapshot.potentials[i];
      for (const double value : std::span(row).first(7 + family.floats)) {
        if (std::abs(value) > std::numeric_limits<float>::max() ||
            (value == p.mass && value > 0 && value < std::numeric_limits<float>::min())) {
          throw InputError(fmt::format(
              "particle {} has the value {}, beyond Tipsy's 32-bit reals; write HDF5 instead", i + 1, value));
        }
        out.put(static_cast<float>(value), swapped);
      }
    }
  }
}

/// `big_endian` applies unless the options give a byte order.
void write_tipsy(const fs::path& path, const Snapshot& snapshot, const WriteOptions& options,
                 bool big_endian) {
  const TypedRows rows(snapshot.particles, tipsy_type);
  const auto each_id = [&](const auto& take) {
    for (const TipsyFamily& family : tipsy_families) {
      for (const std::size_t i : rows.of(static_cast<std::size_t>(family.type)))
        take(snapshot.particles[i].id);
    }
  };
  std::int64_t next = 0;
  bool counting = true;
  each_id([&](std::int64_t id) { counting = counting && id == next++; });
  std::vector names{path};
  std::error_code absent;
  if (!is_stream(path) && (!counting || fs::exists(tipsy_ids_path(path), absent)))
    names.push_back(tipsy_ids_path(path));
  write_together(
      names, tipsy_sidecars(snapshot, path, !options.as_stored), [&](OutputFile& out, std::size_t file) {
        if (file == 0)
          return write_rows(out, snapshot, rows, needs_byte_swap(options.big_endian.value_or(big_endian)));
        out.write(fmt::format("{}\n", snapshot.particles.size()));
        each_id([&](std::int64_t id) { out.write(id_text(id, snapshot.unsigned_ids) + '\n'); });
      });
}

}  // namespace

std::size_t tipsy_type(ParticleType type) {
  if (type == ParticleType::disk || type == ParticleType::bulge) type = ParticleType::star;
  return static_cast<std::size_t>(type >= ParticleType::boundary ? ParticleType::halo : type);
}

bool tipsy_rounds(const Particles& particles, const WriteOptions& /*options*/) {
  return !fits_single(particles, TypedRows(particles, tipsy_type), std::vector<double>(type_count));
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
