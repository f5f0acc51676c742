#include <fmt/format.h>

#include <cmath>

#include "app/io/checkpoint/checkpoint.hpp"
#include "app/io/checkpoint/run_record.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/formats/gadget/gadget_layout.hpp"
#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/units/gadget_parameters.hpp"
#include "app/io/hdf5/hdf5_output.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {
namespace {

using Packing = Hdf5OutputGroup::Packing;

class Hdf5Writer {
 public:
  Hdf5Writer(const Snapshot& snapshot, const WriteOptions& options)
      : snapshot_(snapshot),
        particles_(snapshot.particles),
        files_(options.files),
        packing_(options.compress          ? Packing::compressed
                 : is_checkpoint(snapshot) ? Packing::checksummed
                                           : Packing::plain),
        rows_(particles_, [](ParticleType type) { return static_cast<std::size_t>(type); }),
        marked_for_yt_(!units_to_state(snapshot).is_near(gadget_units)),
        masses_(mass_table(particles_, rows_, marked_for_yt_)),
        real_(fits_single(particles_, rows_, masses_) ? Stored::f32 : Stored::f64),
        id_(snapshot.unsigned_ids || !any([](const Particle& p) { return p.id < 0; }) ? Stored::u64
                                                                                      : Stored::i64),
        grouped_(any([](const Particle& p) { return p.component.group != 0; })),
        reordered_(files_ > 1 || !rows_.in_input_order()) {}

  void write(const Hdf5OutputGroup& root, std::size_t file) const {
    write_header(root.add_group("Header"), file);
    write_parameters(root);
    for (std::size_t type = 0; type < rows_.types(); ++type) {
      const Rows rows = rows_.of(type, file, files_);
      if (!rows.empty()) write_type(root.add_group(fmt::format("PartType{}", type)), rows, type);
    }
    if (snapshot_.restart) write_run_record(root, snapshot_);
    if (is_checkpoint(snapshot_)) write_checkpoint(root, snapshot_);
  }

 private:
  bool any(bool (*holds)(const Particle&)) const {
    return std::any_of(particles_.begin(), particles_.end(), holds);
  }

  void write_header(const Hdf5OutputGroup& header, std::size_t file) const {
    std::vector<double> counts;
    std::vector<double> totals;
    for (std::size_t type = 0; type < rows_.types(); ++type) {
      counts.push_back(static_cast<double>(rows_.of(type, file, files_).size()));
      totals.push_back(static_cast<double>(rows_.of(type).size()));
    }
    header.set("NumPart_ThisFile", counts, Stored::i32);
    header.set("NumPart_Total", totals, Stored::u32);
    header.set("NumPart_Total_HighWord", std::vector<double>(totals.size()), Stored::u32);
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
    if (snapshot_.softening || !snapshot_.softenings.empty())
      parameters.set("SplineSoftening", snapshot_.kernel == SofteningKernel::spline ? 1 : 0, Stored::i32);
  }

  void write_type(const Hdf5OutputGroup& group, Rows rows, std::size_t type) const {
    const auto add = [&](const char* name, Stored stored, const auto& value_of) {
      using Value = decltype(value_of(0));
      const bool real = stored == Stored::f32 || stored == Stored::f64;
      group.add_dataset(
          name,
          {rows.size(), std::is_same_v<Value, glm::dvec3> ? 3U : 1U, stored, real ? Stored::f64 : stored},
          packing_, [&](std::size_t first, std::size_t count, void* values) {
            for (std::size_t i = 0; i < count; ++i)
              static_cast<Value*>(values)[i] = value_of(rows[first + i]);
          });
    };
    add("Coordinates", real_, [&](std::size_t i) { return particles_[i].position; });
    add("Velocities", real_, [&](std::size_t i) { return particles_[i].velocity; });
    add("ParticleIDs", id_, [&](std::size_t i) { return particles_[i].id; });
    if (masses_[type] == 0) add("Masses", real_, [&](std::size_t i) { return particles_[i].mass; });
    // yt needs a density for gas. To Polyglow, gas particles are points, so it is infinite.
    if (marked_for_yt_ && type == 0) add("Density", Stored::f64, [](std::size_t) { return HUGE_VAL; });
    if (!snapshot_.softenings.empty())
      add("Softenings", Stored::f64, [&](std::size_t i) { return snapshot_.softenings[i]; });
    if (!snapshot_.potentials.empty())
      add("Potential", Stored::f64, [&](std::size_t i) { return snapshot_.potentials[i]; });
    if (!snapshot_.accelerations.empty())
      add("Acceleration", Stored::f64, [&](std::size_t i) { return snapshot_.accelerations[i]; });
    if (grouped_)
      add("PolyglowGroup", Stored::u8, [&](std::size_t i) { return particles_[i].component.group; });
    if (reordered_)
      add("PolyglowIndex", Stored::u32, [](std::size_t i) { return static_cast<std::uint32_t>(i); });
  }

  const Snapshot& snapshot_;
  const Particles& particles_;
  std::size_t files_;
  Packing packing_;
  TypedRows rows_;
  bool marked_for_yt_;
  std::vector<double> masses_;
  Stored real_;
  Stored id_;
  bool grouped_;
  bool reordered_;
};

}  // namespace

void write_gadget_hdf5(const std::filesystem::path& path, const Snapshot& snapshot,
                       const WriteOptions& options) {
  const Hdf5Writer writer(snapshot, options);
  write_together(part_names(path, options.files, true), [&](OutputFile& out, std::size_t file) {
    write_hdf5(out, is_checkpoint(snapshot), [&](const Hdf5OutputGroup& root) { writer.write(root, file); });
  });
}

}  // namespace polyglow
