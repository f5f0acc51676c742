#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "app/io/checkpoint/checkpoint.hpp"
#include "app/io/checkpoint/particle_tables.hpp"
#include "app/io/checkpoint/run_record.hpp"
#include "app/io/files/shared_output.hpp"
#include "app/io/formats/gadget/gadget_layout.hpp"
#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/units/gadget_parameters.hpp"
#include "app/io/hdf5/hdf5_output.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {
namespace {

/// Reals are stored with that many bytes, and integers as they are.
template <typename Value>
void put_hdf5_value(BinaryEncoder& out, Value value, std::size_t real_bytes) {
  if constexpr (std::is_integral_v<Value>) {
    out.put(value);
  } else {
    out.put_real(value, real_bytes);
  }
}

class Hdf5Writer {
 public:
  /// Collective.
  Hdf5Writer(const Snapshot& snapshot, const WriteOptions& options)
      : snapshot_(snapshot),
        particles_(snapshot.particles),
        fields_(options.other_fields()),
        files_(options.files),
        rows_(snapshot, [](ParticleType type) { return static_cast<std::size_t>(type); }),
        marked_for_yt_(!units_to_state(snapshot).is_near(gadget_units)),
        masses_(mass_table(snapshot, rows_, marked_for_yt_)),
        real_(fits_single(snapshot, rows_, masses_) ? Stored::f32 : Stored::f64),
        id_(snapshot.unsigned_ids || !any_particle(snapshot, [](const Particle& p) { return p.id < 0; })
                ? Stored::u64
                : Stored::i64),
        grouped_(any_particle(snapshot, [](const Particle& p) { return p.component.group != 0; })),
        reordered_(files_ > 1 || !rows_.in_input_order()),
        digest_(is_checkpoint(snapshot) ? checkpoint_digest(snapshot, *snapshot.restart) : 0) {}

  void write_metadata(const Hdf5OutputGroup& root, std::size_t file) const {
    write_header(root.add_group("Header"), file);
    write_parameters(root);
    for (std::size_t type = 0; type < rows_.types(); ++type) {
      if (rows_.count(type, file, files_) > 0)
        static_cast<void>(root.add_group(fmt::format("PartType{}", type)));
    }
    if (snapshot_.restart) write_run_record(root, snapshot_);
    if (is_checkpoint(snapshot_)) write_checkpoint(root, snapshot_, digest_);
  }

  /// Returns the datasets of one of the files that have a row for each particle. They refer to this object.
  [[nodiscard]] std::vector<Hdf5Table> tables(std::size_t file) const {
    std::vector<Hdf5Table> all;
    for (std::size_t type = 0; type < rows_.types(); ++type) {
      if (rows_.count(type, file, files_) > 0) add_tables(type, file, all);
    }
    if (is_checkpoint(snapshot_)) std::ranges::move(checkpoint_tables(snapshot_), std::back_inserter(all));
    return all;
  }

 private:
  void write_header(const Hdf5OutputGroup& header, std::size_t file) const {
    std::vector<double> counts;
    std::vector<double> low_words;
    std::vector<double> high_words;
    for (std::size_t type = 0; type < rows_.types(); ++type) {
      counts.push_back(static_cast<double>(rows_.count(type, file, files_)));
      low_words.push_back(static_cast<std::uint32_t>(rows_.count(type)));
      high_words.push_back(static_cast<std::uint32_t>(rows_.count(type) >> 32U));
    }
    header.set("NumPart_ThisFile", counts, std::ranges::max(counts) < 0x1p31 ? Stored::i32 : Stored::i64);
    header.set("NumPart_Total", low_words, Stored::u32);
    header.set("NumPart_Total_HighWord", high_words, Stored::u32);
    header.set("MassTable", masses_);
    header.set("Time", snapshot_.time);
    header.set("NumFilesPerSnapshot", static_cast<double>(files_), Stored::i32);
    NamedNumbers parameters = gadget_header_parameters(snapshot_);
    for (const char* name : {"BoxSize", "Redshift", "Omega0", "OmegaLambda", "HubbleParam"})
      header.set(name, parameters[name]);
    for (const char* flag : {"Flag_Sfr", "Flag_Cooling", "Flag_StellarAge", "Flag_Metals", "Flag_Feedback"})
      header.set(flag, 0, Stored::i32);
    header.set("Flag_DoublePrecision", real_ == Stored::f64 ? 1 : 0, Stored::i32);
  }

  /// The parameters have GADGET-4's names, except for the softening.
  void write_parameters(const Hdf5OutputGroup& root) const {
    const Hdf5OutputGroup parameters = root.add_group("Parameters");
    const Hdf5OutputGroup own = root.add_group("Units");
    for (const auto& [name, value] : gadget_parameters_of(snapshot_)) {
      parameters.set(name, value, name == "ComovingIntegrationOn" ? Stored::i32 : Stored::f64);
      if (name.starts_with("Unit")) own.set(name, value);
    }
    const PhysicalUnits units = units_to_state(snapshot_);
    const double seconds = units.length / units.velocity;
    for (const Hdf5OutputGroup* group : {&parameters, &own}) group->set("UnitTime_in_s", seconds);
    // Without this, pynbody gives the age of the universe as the time.
    if (!snapshot_.cosmology) parameters.set("Time_GYR", snapshot_.time * (seconds / (1e9 * julian_year)));
    // yt reads a file's units only if this marks it as AREPO's, and otherwise takes Gadget's usual ones.
    if (marked_for_yt_) root.add_group("Config").set("AMR", 0, Stored::i32);
    if (snapshot_.softening) parameters.set("Softening", *snapshot_.softening);
    if (snapshot_.softening_redshift) parameters.set("SofteningRedshift", *snapshot_.softening_redshift);
    if (snapshot_.softening || !snapshot_.softenings.empty())
      parameters.set("SplineSoftening", snapshot_.kernel == SofteningKernel::spline ? 1 : 0, Stored::i32);
  }

  /// Adds the other fields that this type has, and returns whether the density is one of them.
  bool add_fields(std::size_t type, std::size_t file, std::vector<Hdf5Table>& tables) const {
    const Rows rows = rows_.of(type, file, files_);
    bool has_density = false;
    for (const auto& entry : fields_) {
      const OtherField& field = entry.second;
      if (std::ranges::all_of(rows_.of(type),
                              [&](std::size_t row) { return std::isnan(field.reals[row * field.width]); }))
        continue;
      const auto put_row = [rows, &field](BinaryEncoder& out, std::size_t i) {
        for (std::size_t place = rows[i] * field.width; place < (rows[i] + 1) * field.width; ++place)
          field.integers.empty() ? out.put(field.reals[place]) : out.put(field.integers[place]);
      };
      tables.push_back({fmt::format("PartType{}/{}", type, entry.first),
                        {rows.size(), field.width, field.integers.empty() ? Stored::f64 : Stored::i64},
                        binary_section(rows.size(), 8 * field.width, false, put_row)});
      has_density = has_density || entry.first == "Density";
    }
    return has_density;
  }

  void add_tables(std::size_t type, std::size_t file, std::vector<Hdf5Table>& tables) const {
    const Rows rows = rows_.of(type, file, files_);
    const auto add = [&](const char* name, Stored stored, const auto& value_of) {
      using Value = decltype(value_of(0));
      const std::size_t width = std::is_same_v<Value, glm::dvec3> ? 3 : 1;
      const auto put_row = [rows, value_of, bytes = size_of(stored)](BinaryEncoder& out, std::size_t i) {
        put_hdf5_value(out, value_of(rows[i]), bytes);
      };
      tables.push_back({fmt::format("PartType{}/{}", type, name),
                        {rows_.count(type, file, files_), width, stored},
                        binary_section(rows.size(), width * size_of(stored), false, put_row)});
    };
    add("Coordinates", real_, [this](std::size_t i) { return particles_[i].position; });
    add("Velocities", real_, [this](std::size_t i) { return particles_[i].velocity; });
    add("ParticleIDs", id_, [this](std::size_t i) { return particles_[i].id; });
    if (masses_[type] == 0) add("Masses", real_, [this](std::size_t i) { return particles_[i].mass; });
    // yt needs a density for gas. To Polyglow, gas particles are points, so it is infinite.
    const bool has_density = add_fields(type, file, tables);
    if (marked_for_yt_ && type == 0 && !has_density)
      add("Density", Stored::f64, [](std::size_t) { return HUGE_VAL; });
    if (!snapshot_.softenings.empty())
      add("Softenings", Stored::f64, [this](std::size_t i) { return snapshot_.softenings[i]; });
    if (!snapshot_.potentials.empty())
      add("Potential", Stored::f64, [this](std::size_t i) { return snapshot_.potentials[i]; });
    if (!snapshot_.accelerations.empty())
      add("Acceleration", Stored::f64, [this](std::size_t i) { return snapshot_.accelerations[i]; });
    if (grouped_)
      add("PolyglowGroup", Stored::u8, [this](std::size_t i) { return particles_[i].component.group; });
    if (!reordered_) return;
    const std::uint64_t first = snapshot_.first();
    if (std::in_range<std::uint32_t>(snapshot_.count() - 1)) {
      add("PolyglowIndex", Stored::u32,
          [first](std::size_t i) { return static_cast<std::uint32_t>(first + i); });
    } else {
      add("PolyglowIndex", Stored::u64, [first](std::size_t i) { return first + i; });
    }
  }

  const Snapshot& snapshot_;
  const Particles& particles_;
  const std::map<std::string, OtherField>& fields_;
  std::size_t files_;
  TypedRows rows_;
  bool marked_for_yt_;
  std::vector<double> masses_;
  Stored real_;
  Stored id_;
  bool grouped_;
  bool reordered_;
  std::uint64_t digest_;
};

}  // namespace

void write_gadget_hdf5(const std::filesystem::path& path, const Snapshot& snapshot,
                       const WriteOptions& options) {
  const Hdf5Writer writer(snapshot, options);
  const std::vector<std::filesystem::path> parts = part_names(path, options.files, true);
  SharedOutput output(snapshot.ranks());
  for (std::size_t file = 0; file < parts.size(); ++file) {
    add_hdf5_file(output, parts[file],
                  {.write_metadata = [&](const Hdf5OutputGroup& root) { writer.write_metadata(root, file); },
                   .tables = writer.tables(file),
                   .compressed = options.compress,
                   .sealed = is_checkpoint(snapshot)});
  }
  output.commit();
}

}  // namespace polyglow
