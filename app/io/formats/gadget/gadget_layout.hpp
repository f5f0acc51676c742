// What Gadget's binary and HDF5 files have in common: particles sorted by type.
#pragma once

#include <functional>
#include <span>

#include "app/io/formats/loaded.hpp"

namespace polyglow {

using Rows = std::span<const std::uint32_t>;

/// The indices of particles by type, in input order within each.
class TypedRows {
 public:
  /// `kind_of` maps a particle's type to the type under which the file stores it.
  TypedRows(const Particles& particles, const std::function<std::size_t(ParticleType)>& kind_of);

  /// Returns the count of types, which is at least six.
  [[nodiscard]] std::size_t types() const { return starts_.size() - 1; }
  /// Returns the indices of one type in one of the files. The files share each type equally.
  [[nodiscard]] Rows of(std::size_t type, std::size_t file = 0, std::size_t files = 1) const;
  [[nodiscard]] bool in_input_order() const;

 private:
  std::vector<std::uint32_t> order_;
  std::vector<std::size_t> starts_;
};

/// Returns, for each type, the mass that all its particles share, or 0. With `lists_gas` it is always 0 for
/// gas, because yt finds gas only by its list of masses, in format 2 and in an HDF5 file that is marked for
/// yt.
std::vector<double> mass_table(const Particles& particles, const TypedRows& rows, bool lists_gas);

/// Returns whether 32-bit reals hold exactly the positions, the velocities, and the masses that are not in
/// the mass table.
bool fits_single(const Particles& particles, const TypedRows& rows, std::span<const double> masses);

}  // namespace polyglow
