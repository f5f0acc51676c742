// What Gadget's binary and HDF5 files have in common: particles sorted by type.
#pragma once

#include <functional>
#include <span>

#include "app/io/formats/loaded.hpp"

namespace polyglow {

using Rows = std::span<const std::size_t>;

/// The particles of a system by type, in input order within each. So among those of one type, each rank's
/// follow those of the ranks before it.
class TypedRows {
 public:
  /// Collective. `kind_of` maps a particle's type to the type under which the file stores it.
  TypedRows(const Snapshot& snapshot, const std::function<std::size_t(ParticleType)>& kind_of);

  /// Returns the count of types, which is at least six.
  [[nodiscard]] std::size_t types() const { return totals_.size(); }
  /// Returns how many particles of one type all ranks have in one of the files. The files share each type
  /// equally.
  [[nodiscard]] std::size_t count(std::size_t type, std::size_t file = 0, std::size_t files = 1) const {
    return share_of_file(type, file, files).count;
  }
  /// Returns the rows of this rank's slice that are among those.
  [[nodiscard]] Rows of(std::size_t type, std::size_t file = 0, std::size_t files = 1) const;
  /// Returns how many particles of one type the ranks before this one have.
  [[nodiscard]] std::size_t before(std::size_t type) const { return own_[type].first; }
  /// Returns whether the whole system is sorted by type already.
  [[nodiscard]] bool in_input_order() const { return in_input_order_; }

 private:
  [[nodiscard]] Share share_of_file(std::size_t type, std::size_t file, std::size_t files) const;

  std::vector<std::size_t> order_;   ///< This rank's rows, sorted by type.
  std::vector<std::size_t> starts_;  ///< Where each type starts in `order_`.
  std::vector<std::size_t> totals_;
  std::vector<Share> own_;  ///< This rank's part of each type.
  bool in_input_order_ = true;
};

// The functions below are collective.

/// Returns, for each type, the mass that all its particles share, or 0. With `lists_gas` it is always 0 for
/// gas, because yt finds gas only by its list of masses, in format 2 and in an HDF5 file that is marked for
/// yt.
std::vector<double> mass_table(const Snapshot& snapshot, const TypedRows& rows, bool lists_gas);

/// Returns whether 32-bit reals hold exactly the positions, the velocities, and the masses that are not in
/// the mass table.
bool fits_single(const Snapshot& snapshot, const TypedRows& rows, std::span<const double> masses);

}  // namespace polyglow
