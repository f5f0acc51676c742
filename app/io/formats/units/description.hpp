// What a file says that its values mean. Every reader fills in what its format has, and one function draws
// the conclusions.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

struct Description {
  /// The units that the file states, in CGS.
  std::optional<double> length{};
  std::optional<double> mass{};
  std::optional<double> velocity{};
  /// They are there only so that other programs get the right G. The system itself has no units.
  bool nominal = false;
  /// Those that are not stated are Gadget's usual ones.
  bool gadget_defaults = false;

  std::optional<double> gravitational_constant{};
  double newton = newton_constant;  ///< In CGS. A G that is not stated comes from this and the units.

  double box_size = 0;
  std::optional<Cosmology> cosmology{};
  /// The format has no way to tell a cosmological snapshot of today from an isolated one at time 1.
  bool may_be_comoving = false;

  [[nodiscard]] bool has_units() const { return length && mass && velocity; }
};

/// Returns whether a stated G is the one that these units give, to within 1%.
bool agrees_with_units(double gravitational_constant, const PhysicalUnits& units);

/// Sets G, the units, the box and the cosmology of a snapshot whose particles and time have been read.
void apply_description(const Description& description, Loaded& loaded);

/// The units for a file to state: the snapshot's own, or else nominal ones that give its G, with kpc and
/// km/s.
PhysicalUnits units_to_state(const Snapshot& snapshot);

}  // namespace polyglow
