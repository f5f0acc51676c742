#include <fmt/format.h>

#include <cmath>

#include "app/io/files/input_file.hpp"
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

void read_rows(InputFile& file, const TipsyLayout& layout, Loaded& loaded) {
  Snapshot& snapshot = loaded.snapshot;
  reserve_particles(snapshot.particles, layout.count());
  snapshot.softenings.reserve(layout.count());
  const RealFormat single{4, layout.swapped};
  const RealFormat position{layout.position_width, layout.swapped};
  const RealFormat velocity{layout.velocity_width, layout.swapped};
  // Bonsai keeps integer ids in the potential's place. As floats they would be tiny, and positive.
  constexpr std::int64_t largest_id = 0x2000'0000;
  std::int64_t largest = 0;
  std::size_t offset = layout.header;
  for (std::size_t i = 0; i < tipsy_families.size(); ++i) {
    const TipsyFamily& family = tipsy_families.at(i);
    const std::size_t stride = layout.row_bytes(family);
    bool has_others = false;
    for (std::size_t left = layout.counts.at(i); left > 0; left -= std::min(left, batch_rows)) {
      const std::string_view batch = file.read(offset, std::min(left, batch_rows) * stride, "particles");
      offset += batch.size();
      for (const char* row = batch.data(); row != batch.data() + batch.size(); row += stride) {
        const std::int64_t id = decode<std::uint32_t>(row + stride - 4, layout.swapped);
        largest = std::max(largest, id);
        snapshot.particles.push_back({id,
                                      single.at(row),
                                      position.vector(row + 4),
                                      velocity.vector(row + 4 + 3 * position.width),
                                      {family.type}});
        const char* floats = row + layout.floats_offset();
        // Later versions of Bonsai have a part of the id here.
        const auto softening = decode<float>(floats + 4 * family.softening, layout.swapped);
        snapshot.softenings.push_back(
            std::isnormal(softening) && softening > 1e-19F ? softening / tipsy_softening_factor : 0);
        has_others = has_others || single.at(floats) != 0 || single.at(floats + 4) != 0;
      }
    }
    if (has_others && family.others != nullptr) loaded.skip(family.others);
  }
  if (largest > 0 && largest < largest_id) {
    loaded.notes.emplace_back("its potentials are integers, and are taken as ids, as Bonsai writes them");
    return;
  }
  if (largest > 0) loaded.skip("potential");
  std::int64_t id = 0;
  for (Particle& particle : snapshot.particles) particle.id = id++;
}

/// Reads the file of ids, which has a count and then the ids. They are lines of text, or integers in the
/// snapshot's byte order.
void read_ids(const fs::path& path, bool swapped, Snapshot& snapshot) {
  Particles& particles = snapshot.particles;
  const std::string other =
      fmt::format("it does not hold {} ids after their count; replace or remove it", particles.size());
  InputFile file(path);
  if (file.start(16).find('\0') != std::string_view::npos) {
    const std::size_t width = file.size() == 4 + 4 * particles.size() ? 4 : 8;
    const std::size_t header = file.size() - width * particles.size();
    if (header != 4 && header != 8) throw InputError(other);
    for (std::size_t first = 0; first < particles.size(); first += batch_rows) {
      const std::size_t count = std::min(batch_rows, particles.size() - first);
      const char* at = file.read(header + first * width, count * width, "ids").data();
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
  if (next() != std::ssize(particles)) throw InputError(other);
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
  InputFile file(path, options.on_progress);
  const TipsyLayout layout = find_layout(file);
  Loaded loaded{.snapshot = {.particles = {}, .time = file.number<double>(0, layout.swapped, "header")},
                .format = "tipsy",
                .files = {path}};
  if (!std::isfinite(loaded.snapshot.time)) throw InputError("the header's time is not finite; correct it");
  read_rows(file, layout, loaded);
  loaded.snapshot.kernel = SofteningKernel::spline;
  if (std::error_code absent; fs::exists(tipsy_ids_path(path), absent)) {
    loaded.notes.clear();
    try {
      read_ids(loaded.files.emplace_back(tipsy_ids_path(path)), layout.swapped, loaded.snapshot);
    } catch (const InputError& error) {
      throw InputError(fmt::format("its file of ids '{}': {}", loaded.files.back().string(), error.what()));
    }
  }
  apply_description(describe_tipsy(path, loaded), loaded);
  return loaded;
}

}  // namespace polyglow
