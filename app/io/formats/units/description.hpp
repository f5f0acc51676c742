// What a file says about its units, G, box and cosmology. Each reader fills in what its format has, and
// apply_description() works out the rest.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

struct Description {
  /// The units that the file states, in CGS.
  std::optional<double> length{};
  std::optional<double> mass{};
  std::optional<double> velocity{};
  /// If set, the units are stated only so that other programs get the right G. The system itself has none.
  bool nominal = false;
  /// If set, the units that are not stated are Gadget's usual ones.
  bool gadget_defaults = false;

  std::optional<double> gravitational_constant{};
  /// Newton's constant in CGS. If the file states no G, it is derived from this and the units.
  double newton = newton_constant;

  double box_size = 0;
  bool cubic_box = true;
  std::optional<Cosmology> cosmology{};
  std::optional<Conventions> conventions{};  ///< See Loaded::conventions.
  bool constant_dark_energy = true;
  /// GADGET-4's unit of the Hubble constant, in the file's units. That is 100 km/s/Mpc in other codes.
  std::optional<double> hubble_unit{};
  /// If set, the format cannot distinguish a cosmological snapshot at redshift 0 from an isolated one at
  /// time 1.
  bool may_be_comoving = false;

  [[nodiscard]] bool has_units() const { return length && mass && velocity; }
};

/// Returns whether a stated G is the one that these units give, to within 1%.
bool agrees_with_units(double gravitational_constant, const PhysicalUnits& units);

/// Collective. Sets G, the units, the box and the cosmology of a snapshot whose particles and time have been
/// read.
void apply_description(const Description& description, Loaded& loaded);

/// Returns the units that a file should state: the snapshot's own, or else nominal ones, with kpc and km/s,
/// that give its G.
PhysicalUnits units_to_state(const Snapshot& snapshot);

}  // namespace polyglow
