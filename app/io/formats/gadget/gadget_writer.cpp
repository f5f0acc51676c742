#include <utility>

#include "app/io/files/input_file.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/formats/gadget/gadget.hpp"
#include "app/io/formats/gadget/gadget_header.hpp"
#include "app/io/formats/gadget/gadget_layout.hpp"
#include "app/io/formats/units/units_file.hpp"
#include "compute/model/units/unit_conversion.hpp"

namespace polyglow {
namespace {

/// Many readers take only 32-bit reals, so wider ones are written only on request, or for values beyond their
/// range.
bool gadget_has_doubles(const Particles& particles, const WriteOptions& options) {
  const auto beyond = [](double size) { return size > 1e38 || (size > 0 && size < 1e-37); };
  const auto size_of = [](glm::dvec3 v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); };
  return options.doubles || std::any_of(particles.begin(), particles.end(), [&](const Particle& p) {
           return beyond(p.mass) || beyond(size_of(p.position)) || beyond(size_of(p.velocity));
         });
}

/// Ids are written with 32 bits if that changes none of them.
bool gadget_has_long_ids(const Particles& particles) {
  return !std::ranges::all_of(particles,
                              [](const Particle& p) { return std::in_range<std::uint32_t>(p.id); });
}

class GadgetWriter {
 public:
  GadgetWriter(const Snapshot& snapshot, const WriteOptions& options, bool named_blocks)
      : snapshot_(snapshot),
        particles_(snapshot.particles),
        files_(options.files),
        named_(named_blocks),
        swapped_(needs_byte_swap(options.big_endian.value_or(false))),
        rows_(particles_, gadget_type),
        masses_(mass_table(particles_, rows_, named_)),
        real_bytes_(gadget_has_doubles(particles_, options) ? 8 : 4),
        id_bytes_(gadget_has_long_ids(particles_) ? 8 : 4) {}

  void write(OutputFile& out, std::size_t file) {
    out_ = &out;
    file_ = file;
    record("HEAD", gadget_header_bytes, [&] { out.write(header()); });
    const auto all = [](std::size_t) { return true; };
    block("POS ", 3 * real_bytes_, all, [&](std::size_t i) { put(particles_[i].position); });
    block("VEL ", 3 * real_bytes_, all, [&](std::size_t i) { put(particles_[i].velocity); });
    block("ID  ", id_bytes_, all, [&](std::size_t i) {
      const std::int64_t id = particles_[i].id;
      id_bytes_ == 8 ? out.put(id, swapped_) : out.put(static_cast<std::uint32_t>(id), swapped_);
    });
    block(
        "MASS", real_bytes_, [&](std::size_t type) { return masses_[type] == 0; },
        [&](std::size_t i) { put(particles_[i].mass); });
    // Readers expect gas to have these, and take zeros as not set.
    for (const char* name : {"U   ", "RHO ", "HSML"})
      block(
          name, real_bytes_, [](std::size_t type) { return type == 0; }, [&](std::size_t) { put(0.0); });
    if (named_ && !snapshot_.potentials.empty())
      block("POT ", real_bytes_, all, [&](std::size_t i) { put(snapshot_.potentials[i]); });
    if (named_ && !snapshot_.accelerations.empty())
      block("ACCE", 3 * real_bytes_, all, [&](std::size_t i) { put(snapshot_.accelerations[i]); });
  }

 private:
  [[nodiscard]] std::string header() const {
    PartHeader part{.masses = masses_, .time = snapshot_.time, .files = files_};
    for (std::size_t type = 0; type < type_count; ++type) {
      part.counts.push_back(rows_.of(type, file_, files_).size());
      part.totals.push_back(rows_.of(type).size());
    }
    return encode_gadget_header({part, gadget_header_parameters(snapshot_)}, swapped_);
  }

  void put(double value) {
    real_bytes_ == 8 ? out_->put(value, swapped_) : out_->put(static_cast<float>(value), swapped_);
  }
  void put(glm::dvec3 vector) {
    for (const double value : {vector.x, vector.y, vector.z}) put(value);
  }

  void record(std::string_view name, std::size_t bytes, const std::function<void()>& content) {
    const auto marker = [&](std::size_t length) { out_->put(static_cast<std::uint32_t>(length), swapped_); };
    if (named_) {
      marker(8);
      out_->write(name);
      marker(bytes + 8);
      marker(8);
    }
    marker(bytes);
    content();
    marker(bytes);
  }

  void block(std::string_view name, std::size_t row_bytes, const std::function<bool(std::size_t type)>& has,
             const std::function<void(std::size_t index)>& put_row) {
    std::vector<Rows> parts;
    std::size_t count = 0;
    for (std::size_t type = 0; type < type_count; ++type) {
      if (has(type)) count += parts.emplace_back(rows_.of(type, file_, files_)).size();
    }
    if (count == 0) return;
    record(name, count * row_bytes, [&] {
      for (const Rows rows : parts) std::for_each(rows.begin(), rows.end(), std::cref(put_row));
    });
  }

  const Snapshot& snapshot_;
  const Particles& particles_;
  std::size_t files_;
  bool named_;
  bool swapped_;
  TypedRows rows_;
  std::vector<double> masses_;
  std::size_t real_bytes_;
  std::size_t id_bytes_;
  OutputFile* out_ = nullptr;
  std::size_t file_ = 0;
};

void write_gadget(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options,
                  bool named_blocks) {
  GadgetWriter writer(snapshot, options, named_blocks);
  Sidecars sidecars;
  // NAME.units is always written, since pynbody's usual length is not Gadget's, and a header of several files
  // has no room for G.
  if (!is_stream(path)) sidecars.emplace_back(units_file_path(path), units_file_text(snapshot));
  write_together(part_names(path, options.files, false), sidecars,
                 [&](OutputFile& out, std::size_t file) { writer.write(out, file); });
}

bool gadget_rounds(const Particles& particles, const WriteOptions& options, bool named_blocks) {
  if (gadget_has_doubles(particles, options)) return false;
  const TypedRows rows(particles, gadget_type);
  return !fits_single(particles, rows, mass_table(particles, rows, named_blocks));
}

}  // namespace

std::size_t gadget_type(ParticleType type) {
  return std::min(static_cast<std::size_t>(type), type_count - 1);
}

void write_gadget1(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options) {
  write_gadget(path, snapshot, options, false);
}

void write_gadget2(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options) {
  write_gadget(path, snapshot, options, true);
}

void convert_for_gadget(Snapshot& snapshot, const std::filesystem::path& /*path*/) {
  convert_conventions(snapshot, gadget_conventions);
  if (snapshot.units && !snapshot.units->is_near(gadget_units)) convert_units(snapshot, gadget_units);
}

bool gadget1_rounds(const Particles& particles, const WriteOptions& options) {
  return gadget_rounds(particles, options, false);
}

bool gadget2_rounds(const Particles& particles, const WriteOptions& options) {
  return gadget_rounds(particles, options, true);
}

std::string gadget_unusual_widths(const Particles& particles, const WriteOptions& options) {
  if (gadget_has_doubles(particles, options))
    return "64-bit reals, which yt misreads in this format; HDF5 suits it";
  return gadget_has_long_ids(particles) ? "64-bit ids, so yt needs long_ids=True" : "";
}

}  // namespace polyglow
