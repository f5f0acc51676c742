#include <fmt/format.h>

#include <utility>

#include "app/io/files/input_file.hpp"
#include "app/io/files/shared_output.hpp"
#include "app/io/formats/field_storage.hpp"
#include "app/io/formats/gadget/gadget.hpp"
#include "app/io/formats/gadget/gadget_header.hpp"
#include "app/io/formats/gadget/gadget_layout.hpp"
#include "app/io/formats/units/units_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/units/unit_conversion.hpp"

namespace polyglow {
namespace {

/// Many readers take only 32-bit reals, so wider ones are written only on request, or for values beyond their
/// range.
bool gadget_has_doubles(const Snapshot& snapshot, const WriteOptions& options) {
  const auto beyond = [](double size) { return size > 1e38 || (size > 0 && size < 1e-37); };
  const auto size_of = [](glm::dvec3 v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); };
  return options.doubles || any_particle(snapshot, [&](const Particle& p) {
           return beyond(p.mass) || beyond(size_of(p.position)) || beyond(size_of(p.velocity));
         });
}

/// Ids are written with 32 bits if that changes none of them.
bool gadget_has_long_ids(const Snapshot& snapshot) {
  return any_particle(snapshot, [](const Particle& p) { return !std::in_range<std::uint32_t>(p.id); });
}

class GadgetWriter {
 public:
  /// Collective.
  GadgetWriter(const Snapshot& snapshot, const WriteOptions& options, bool named_blocks)
      : snapshot_(snapshot),
        particles_(snapshot.particles),
        fields_(options.other_fields()),
        files_(options.files),
        named_(named_blocks),
        swapped_(needs_byte_swap(options.big_endian.value_or(false))),
        rows_(snapshot, gadget_type),
        masses_(mass_table(snapshot, rows_, named_)),
        real_bytes_(gadget_has_doubles(snapshot, options) ? 8 : 4),
        id_bytes_(gadget_has_long_ids(snapshot) ? 8 : 4) {}

  /// Returns the sections of one of the files. They refer to this object.
  FileSections sections(std::size_t file) {
    file_ = file;
    record("HEAD", gadget_header_bytes, [&] { add_bytes(header()); });
    const auto all = [](std::size_t) { return true; };
    real_block("POS ", all, [this](std::size_t i) { return particles_[i].position; });
    real_block("VEL ", all, [this](std::size_t i) { return particles_[i].velocity; });
    block("ID  ", id_bytes_, all, [this](BinaryEncoder& out, std::size_t i) {
      const std::int64_t id = particles_[i].id;
      id_bytes_ == 8 ? out.put(id) : out.put(static_cast<std::uint32_t>(id));
    });
    const auto listed = [&](std::size_t type) { return masses_[type] == 0; };
    real_block("MASS", listed, [this](std::size_t i) { return particles_[i].mass; });
    // Readers expect gas to have these, and take zeros as not set.
    const auto gas = [](std::size_t type) { return type == 0; };
    constexpr std::array<std::string_view, 3> of_gas{"U", "RHO", "HSML"};
    for (const std::string_view name : of_gas) {
      const auto field = fields_.find(std::string(name));
      real_block(fmt::format("{:4}", name).c_str(), gas,
                 [values = field == fields_.end() ? nullptr : field->second.reals.data()](std::size_t i) {
                   return values != nullptr ? values[i] : 0.0;
                 });
    }
    for (const auto& [name, field] : fields_) {
      if (std::ranges::count(of_gas, name) == 0) field_block(fmt::format("{:4}", name), field);
    }
    if (named_ && !snapshot_.potentials.empty())
      real_block("POT ", all, [this](std::size_t i) { return snapshot_.potentials[i]; });
    if (named_ && !snapshot_.accelerations.empty())
      real_block("ACCE", all, [this](std::size_t i) { return snapshot_.accelerations[i]; });
    return std::exchange(sections_, {});
  }

 private:
  using HasType = std::function<bool(std::size_t type)>;

  [[nodiscard]] std::string header() const {
    constexpr std::size_t most = std::numeric_limits<std::int32_t>::max();
    PartHeader part{.masses = masses_, .time = snapshot_.time, .files = files_};
    for (std::size_t type = 0; type < type_count; ++type) {
      part.counts.push_back(rows_.count(type, file_, files_));
      part.totals.push_back(rows_.count(type));
      if (part.counts.back() > most) {
        throw InputError(
            fmt::format("a Gadget file counts at most {} particles of a type, and would have {}; write HDF5, "
                        "or more files with {}",
                        most, part.counts.back(), option_name("files")));
      }
    }
    return encode_gadget_header({part, gadget_header_parameters(snapshot_)}, swapped_);
  }

  void add_bytes(std::string bytes) {
    sections_.push_back(root_section(snapshot_.ranks(), std::move(bytes)));
  }

  /// A marker has only the low 32 bits of a length, as Gadget's own have.
  [[nodiscard]] std::string marker(std::size_t length) const {
    std::string bytes(4, '\0');
    BinaryEncoder(bytes.data(), swapped_).put(static_cast<std::uint32_t>(length));
    return bytes;
  }

  void record(const char* name, std::size_t bytes, const std::function<void()>& add_content) {
    add_bytes((named_ ? marker(8) + name + marker(bytes + 8) + marker(8) : "") + marker(bytes));
    add_content();
    add_bytes(marker(bytes));
  }

  template <typename PutRow>
  void block(const char* name, std::size_t row_bytes, const HasType& has, const PutRow& put_row) {
    std::size_t count = 0;
    for (std::size_t type = 0; type < type_count; ++type)
      count += has(type) ? rows_.count(type, file_, files_) : 0;
    if (count == 0) return;
    record(name, count * row_bytes, [&] {
      for (std::size_t type = 0; type < type_count; ++type) {
        if (!has(type) || rows_.count(type, file_, files_) == 0) continue;
        const Rows rows = rows_.of(type, file_, files_);
        sections_.push_back(
            binary_section(rows.size(), row_bytes, swapped_,
                           [rows, put_row](BinaryEncoder& out, std::size_t i) { put_row(out, rows[i]); }));
      }
    });
  }

  void field_block(const std::string& name, const OtherField& field) {
    const auto has = [types = types_with_values(field, particles_)](std::size_t type) {
      return (types >> type & 1U) != 0;
    };
    block(name.c_str(), field.width * real_bytes_, has,
          [&field, bytes = real_bytes_](BinaryEncoder& out, std::size_t i) {
            for (std::size_t k = 0; k < field.width; ++k)
              out.put_real(field.reals[i * field.width + k], bytes);
          });
  }

  /// `value_of` returns a row's real, or its vector of reals.
  template <typename ValueOf>
  void real_block(const char* name, const HasType& has, const ValueOf& value_of) {
    const std::size_t width = std::is_same_v<decltype(value_of(0)), glm::dvec3> ? 3 : 1;
    block(name, width * real_bytes_, has, [value_of, bytes = real_bytes_](BinaryEncoder& out, std::size_t i) {
      out.put_real(value_of(i), bytes);
    });
  }

  const Snapshot& snapshot_;
  const Particles& particles_;
  const std::map<std::string, OtherField>& fields_;
  std::size_t files_;
  bool named_;
  bool swapped_;
  TypedRows rows_;
  std::vector<double> masses_;
  std::size_t real_bytes_;
  std::size_t id_bytes_;
  std::size_t file_ = 0;
  FileSections sections_;
};

void write_gadget(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options,
                  bool named_blocks) {
  GadgetWriter writer(snapshot, options, named_blocks);
  Sidecars sidecars;
  // NAME.units is always written, since pynbody's usual length is not Gadget's, and a header of several files
  // has no room for G.
  if (!is_stream(path)) sidecars.emplace_back(units_file_path(path), units_file_text(snapshot));
  SharedOutput output(snapshot.ranks());
  std::size_t file = 0;
  for (const std::filesystem::path& part : part_names(path, options.files, false))
    output.add(part, writer.sections(file++));
  output.commit(sidecars);
}

bool gadget_rounds(const Snapshot& snapshot, const WriteOptions& options, bool named_blocks) {
  if (gadget_has_doubles(snapshot, options)) return false;
  const TypedRows rows(snapshot, gadget_type);
  return !fits_single(snapshot, rows, mass_table(snapshot, rows, named_blocks));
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

bool gadget1_rounds(const Snapshot& snapshot, const WriteOptions& options) {
  return gadget_rounds(snapshot, options, false);
}

bool gadget2_rounds(const Snapshot& snapshot, const WriteOptions& options) {
  return gadget_rounds(snapshot, options, true);
}

std::string gadget_unusual_widths(const Snapshot& snapshot, const WriteOptions& options) {
  if (gadget_has_doubles(snapshot, options))
    return "64-bit reals, which yt misreads in this format; HDF5 suits it";
  return gadget_has_long_ids(snapshot) ? "64-bit ids, so yt needs long_ids=True" : "";
}

}  // namespace polyglow
