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

/// For each type, the mass that all of it has, or 0. With `lists_gas` it is 0 for gas, which yt finds only by
/// its list of masses in format 2, and in an HDF5 file that is marked for it.
std::vector<double> mass_table(const Particles& particles, const TypedRows& rows, bool lists_gas);

/// Whether 32-bit reals hold the positions and velocities exactly, and the masses that are not in the table.
bool fits_single(const Particles& particles, const TypedRows& rows, std::span<const double> masses);

}  // namespace polyglow
