#include <fmt/format.h>

#include <cmath>

#include "app/io/files/input_file.hpp"
#include "app/io/files/same_input.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "app/io/formats/tipsy/tipsy.hpp"
#include "app/io/formats/tipsy/tipsy_description.hpp"
#include "app/io/formats/tipsy/tipsy_layout.hpp"
#include "app/io/text/fields.hpp"
#include "app/io/text/text_lines.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

struct TipsyLayout {
  bool swapped = false;
  std::array<std::size_t, 3> counts{};
  std::size_t header = 32;
  std::size_t position_width = 4;
  std::size_t velocity_width = 4;

  [[nodiscard]] std::size_t count() const { return counts[0] + counts[1] + counts[2]; }
  [[nodiscard]] std::size_t floats_offset() const { return 4 + 3 * (position_width + velocity_width); }
  [[nodiscard]] std::size_t row_bytes(const TipsyFamily& family) const {
    return floats_offset() + 4 * family.floats;
  }
  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = header;
    for (std::size_t i = 0; i < tipsy_families.size(); ++i)
      sum += counts.at(i) * row_bytes(tipsy_families.at(i));
    return sum;
  }
};

bool has_dimensions(std::string_view start, bool swapped) {
  return start.size() >= 16 && decode<std::uint32_t>(&start[12], swapped) == 3;
}

/// Only the file's size shows whether the header is padded, and whether positions and velocities are doubles.
TipsyLayout find_layout(InputFile& file) {
  TipsyLayout usual{.swapped = has_dimensions(file.start(16), true)};
  for (std::size_t i = 0; i < tipsy_families.size(); ++i)
    usual.counts.at(i) = file.number<std::uint32_t>(16 + 4 * i, usual.swapped, "Tipsy header");
  if (const auto total = file.number<std::uint32_t>(8, usual.swapped, "Tipsy header");
      total != usual.count()) {
    throw InputError(
        fmt::format("its Tipsy header counts {} particles at byte 8, but {} gas, {} dark and {} star; the "
                    "file is damaged, so copy or write it again",
                    total, usual.counts[0], usual.counts[1], usual.counts[2]));
  }
  for (const std::size_t header : {32U, 28U}) {
    for (const auto& [position, velocity] : {std::pair{4U, 4U}, {8U, 4U}, {8U, 8U}}) {
      const TipsyLayout layout{usual.swapped, usual.counts, header, position, velocity};
      if (layout.bytes() != file.size()) continue;
      // A padded file that lacks its last number has the same size. XDR is always padded, and padding is 0 or
      // junk, where an unpadded file has its first mass.
      const bool padded = header == 28 && layout.count() > 0 &&
                          (usual.swapped == needs_byte_swap(true) ||
                           !(file.number<float>(28, usual.swapped, "first mass") > 1e-30F));
      if (!padded) return layout;
    }
  }
  file.require(0, usual.bytes(), fmt::format("{} Tipsy particles", usual.count()));
  throw InputError(
      fmt::format("its {} Tipsy particles end at byte {}, but the file has {}; correct its header",
                  usual.count(), usual.bytes(), file.size()));
}

/// What one rank's rows hold besides the particles.
struct TipsyExtras {
  std::int64_t largest_potential = 0;  ///< The bits of the potentials are read as integers.
  std::array<bool, tipsy_families.size()> has_others{};
};

/// Gives each particle the bits of its potential as its id.
TipsyExtras read_rows(InputFile& file, const TipsyLayout& layout, Share own, Snapshot& snapshot,
                      OtherFields* others) {
  snapshot.softenings.reserve(own.count);
  const RealFormat single{4, layout.swapped};
  const RealFormat position{layout.position_width, layout.swapped};
  const RealFormat velocity{layout.velocity_width, layout.swapped};
  TipsyExtras extras;
  BlockCursor cursor(own);
  std::size_t offset = layout.header;
  for (std::size_t i = 0; i < tipsy_families.size(); ++i) {
    const TipsyFamily& family = tipsy_families.at(i);
    const std::size_t stride = layout.row_bytes(family);
    bool has_others = false;
    const Share rows = cursor.next(layout.counts.at(i));
    std::vector<std::pair<std::size_t, OtherField*>> wanted;
    for (std::size_t k = 0; others != nullptr && rows.count > 0 && k < family.floats; ++k) {
      if (const char* name = family.names.at(k)) wanted.emplace_back(4 * k, &others->field(name));
    }
    for (std::size_t first = rows.first; first < rows.end(); first += batch_rows) {
      const std::string_view batch =
          file.read(offset + first * stride, std::min(rows.end() - first, batch_rows) * stride, "particles");
      for (const char* row = batch.data(); row != batch.data() + batch.size(); row += stride) {
        const std::int64_t id = decode<std::uint32_t>(row + stride - 4, layout.swapped);
        extras.largest_potential = std::max(extras.largest_potential, id);
        snapshot.particles.push_back({id,
                                      single.at(row),
                                      position.vector(row + 4),
                                      velocity.vector(row + 4 + 3 * position.width),
                                      {family.type}});
        const char* floats = row + layout.floats_offset();
        for (const auto& [at, field] : wanted)
          field->set(snapshot.particles.size() - 1, single.at(floats + at));
        // Later versions of Bonsai have a part of the id here.
        const auto softening = decode<float>(floats + 4 * family.softening, layout.swapped);
        snapshot.softenings.push_back(
            std::isnormal(softening) && softening > 1e-19F ? softening / tipsy_softening_factor : 0);
        has_others = has_others || single.at(floats) != 0 || single.at(floats + 4) != 0;
      }
    }
    extras.has_others.at(i) = has_others;
    offset += layout.counts.at(i) * stride;
  }
  return extras;
}

/// Collective. Lists what is left out, and numbers the particles unless their potentials are ids.
void interpret_extras(const TipsyExtras& extras, Loaded& loaded) {
  Snapshot& snapshot = loaded.snapshot;
  for (std::size_t i = 0; i < tipsy_families.size(); ++i) {
    const char* others = tipsy_families.at(i).others;
    if (others != nullptr && snapshot.ranks().any(extras.has_others.at(i))) loaded.skip(others);
  }
  // Bonsai keeps integer ids in the potential's place. As floats they would be tiny, and positive.
  constexpr std::int64_t largest_id = 0x2000'0000;
  const std::int64_t largest = snapshot.ranks().most(extras.largest_potential);
  if (largest > 0 && largest < largest_id) {
    loaded.notes.emplace_back("its potentials are integers, and are taken as ids, as Bonsai writes them");
    loaded.other_fields.all().erase("potential");
    return;
  }
  if (largest > 0) loaded.skip("potential");
  auto id = static_cast<std::int64_t>(snapshot.first());
  for (Particle& particle : snapshot.particles) particle.id = id++;
}

/// Reads the file of ids, which has a count and then the ids. They are lines of text, or integers in the
/// snapshot's byte order.
void read_ids(const fs::path& path, bool swapped, Snapshot& snapshot) {
  Particles& particles = snapshot.particles;
  const std::size_t total = snapshot.count();
  const std::string other =
      fmt::format("it does not hold {} ids after their count; replace or remove it", total);
  InputFile file(path);
  if (file.start(16).find('\0') != std::string_view::npos) {
    const std::size_t width = file.size() == 4 + 4 * total ? 4 : 8;
    const std::size_t header = file.size() - width * total;
    if (header != 4 && header != 8) throw InputError(other);
    for (std::size_t first = 0; first < particles.size(); first += batch_rows) {
      const std::size_t count = std::min(batch_rows, particles.size() - first);
      const char* at = file.read(header + (snapshot.first() + first) * width, count * width, "ids").data();
      for (std::size_t i = first; i < first + count; ++i, at += width)
        particles[i].id = width == 8 ? decode<std::int64_t>(at, swapped) : decode<std::int32_t>(at, swapped);
    }
    return;
  }
  TextLines lines(path);
  const auto next = [&] {
    const auto line = lines.next();
    return line ? parse_id(trimmed(*line), snapshot.unsigned_ids) : std::nullopt;
  };
  if (next() != static_cast<std::int64_t>(total)) throw InputError(other);
  for (std::size_t before = snapshot.first(); before > 0 && lines.next();) --before;
  for (Particle& particle : particles) {
    const auto id = next();
    if (!id) throw InputError(fmt::format("line {}: {}", lines.number(), other));
    particle.id = *id;
  }
}

}  // namespace

bool is_tipsy(const std::filesystem::path& /*path*/, std::string_view start) {
  return has_dimensions(start, false) || has_dimensions(start, true);
}

Loaded read_tipsy(const fs::path& path, const ReadOptions& options) {
  Communicator& ranks = *options.ranks;
  Loaded loaded{
      .snapshot = {.particles = {}, .kernel = SofteningKernel::spline}, .format = "tipsy", .files = {path}};
  Snapshot& snapshot = loaded.snapshot;
  InputFile file = read_together(ranks, [&] { return InputFile(path, options.on_progress); });
  const TipsyLayout layout = read_together(ranks, [&] { return find_layout(file); });
  snapshot.time = read_together(ranks, [&] { return file.number<double>(0, layout.swapped, "header"); });
  if (!std::isfinite(snapshot.time)) throw InputError("the header's time is not finite; correct it");
  const fs::path ids = tipsy_ids_path(path);
  require_same_input(ranks, {&ids, 1});
  const Share own = reserve_slice(snapshot, layout.count(), options);
  interpret_extras(read_together(ranks,
                                 [&] {
                                   return read_rows(file, layout, own, snapshot,
                                                    options.other_fields ? &loaded.other_fields : nullptr);
                                 }),
                   loaded);
  read_together(ranks, [&] {
    if (std::error_code absent; !fs::exists(ids, absent)) return;
    loaded.notes.clear();
    try {
      read_ids(loaded.files.emplace_back(ids), layout.swapped, snapshot);
    } catch (const InputError& error) {
      throw InputError(fmt::format("its file of ids '{}': {}", ids.string(), error.what()));
    }
  });
  agree_on_fields(snapshot);
  apply_description(describe_tipsy(path, loaded, ranks), loaded);
  return loaded;
}

}  // namespace polyglow
