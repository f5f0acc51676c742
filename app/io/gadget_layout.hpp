// What Gadget's binary and HDF5 files have in common: particles sorted by type, and snapshots in several
// files.
#pragma once

#include <functional>
#include <span>

#include "app/io/loaded.hpp"

namespace polyglow {

inline constexpr std::size_t max_parts = 100'000;

using Rows = std::span<const std::uint32_t>;

/// The indices of particles by type, in input order within each.
class TypedRows {
 public:
  /// `kind_of` gives the type that a file has for a particle's.
  TypedRows(const Particles& particles, const std::function<std::size_t(ParticleType)>& kind_of);

  /// At least six.
  [[nodiscard]] std::size_t types() const { return starts_.size() - 1; }
  /// Files take equal runs of each type.
  [[nodiscard]] Rows of(std::size_t type, std::size_t file = 0, std::size_t files = 1) const;
  [[nodiscard]] bool in_input_order() const;

 private:
  std::vector<std::uint32_t> order_;
  std::vector<std::size_t> starts_;
};

/// For each type, the mass that all of it has, or 0.
std::vector<double> mass_table(const Particles& particles, const TypedRows& rows);

/// Whether 32-bit reals hold the positions and velocities exactly, and the masses that are not in the table.
bool fits_single(const Particles& particles, const TypedRows& rows, std::span<const double> masses);

/// The header of one file.
struct PartHeader {
  std::vector<std::size_t> counts{};
  std::vector<std::size_t> totals{};  ///< Of all files; 0 where not given.
  std::vector<double> masses{};
  double time = 0;
  std::size_t files = 1;

  [[nodiscard]] std::size_t count() const;
};

/// "snap.2" or "snap.2.hdf5", for the name "snap" or "snap.hdf5". A single file has the name itself.
std::vector<std::filesystem::path> part_names(const std::filesystem::path& name, std::size_t files,
                                              bool hdf5);

/// Reads the snapshot that `path` is a part of. Every part goes to `survey`, which checks its header against
/// its size, and only then to `read`, which adds its particles.
void read_parts(const std::filesystem::path& path, Loaded& loaded,
                const std::function<PartHeader(const std::filesystem::path&)>& survey,
                const std::function<void(const std::filesystem::path&)>& read);

/// A header that does not say so is taken as comoving if its time is the scale factor of its redshift.
bool looks_comoving(const Cosmology& cosmology, double time);

}  // namespace polyglow
