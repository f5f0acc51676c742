#include "app/io/formats/units/description.hpp"

#include <cmath>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// Returns the box's mean density over the critical density, assuming Gadget's usual units per h. It comes
/// out 1e9 times too large if the lengths are really in Mpc.
double density_parameter(const Snapshot& snapshot) {
  const double mass = total_mass(snapshot);
  return mass * gadget_units.mass / std::pow(snapshot.box_size * gadget_units.length, 3) /
         critical_density(1);
}

bool has_cosmic_density(const Snapshot& snapshot) {
  const double omega = density_parameter(snapshot);
  return (omega > 0.1 && omega < 1.1) || (omega > 0.1e9 && omega < 1.1e9);
}

void set_cosmology(const Description& description, Loaded& loaded) {
  Snapshot& snapshot = loaded.snapshot;
  snapshot.box_size = description.box_size;
  snapshot.cosmology = description.cosmology;
  loaded.conventions = description.conventions;
  loaded.cubic_box = description.cubic_box;
  loaded.constant_dark_energy = description.constant_dark_energy;
  if (!loaded.cubic_box) loaded.note("its box is not a cube, and an output keeps only the first side");
  if (snapshot.cosmology && !loaded.constant_dark_energy)
    loaded.note("its dark energy changes with time, and an output states a constant one");
  if (!snapshot.cosmology && description.may_be_comoving && snapshot.time == 1 && snapshot.box_size > 0 &&
      has_cosmic_density(snapshot)) {
    snapshot.cosmology.emplace();
    loaded.note("its time is 1 and its box has the cosmic mean density, so it is taken as cosmological");
  }
  if (!snapshot.cosmology) return;
  const double scale_factor = snapshot.cosmology->scale_factor();
  if (std::isnan(scale_factor) || scale_factor < 1e-12 || scale_factor > 1e12)
    throw InputError("it is cosmological, but its redshift gives no scale factor; correct its header");
  loaded.header_time = snapshot.time;
  if (std::abs(snapshot.time / scale_factor - 1) > 1e-6) snapshot.time = scale_factor;
}

double usual_length(Loaded& loaded) {
  const Snapshot& snapshot = loaded.snapshot;
  // The threshold is about halfway between the two cases in the logarithm, so that it also works for a part
  // of a box.
  if (!snapshot.cosmology || snapshot.box_size == 0 || density_parameter(snapshot) < 1e4)
    return gadget_units.length;
  loaded.note("the mean density of its box shows that its lengths are in Mpc/h");
  return 1e3 * gadget_units.length;
}

/// GADGET-4 can keep h in its unit of the Hubble constant, and then has no h in its other units. This states
/// the same system with the true h. The stored values and G stay as they are.
void move_to_true_hubble(double stated_unit, Cosmology& cosmology, PhysicalUnits& units) {
  const double ratio = stated_unit * units.velocity / units.length / hubble_unit;
  if (std::abs(ratio - 1) < 1e-3 || cosmology.hubble == 0) return;
  cosmology.hubble *= ratio;
  units.length *= std::pow(ratio, -cosmology.conventions.length.h);
  units.mass *= std::pow(ratio, -cosmology.conventions.mass.h);
}

}  // namespace

bool agrees_with_units(double gravitational_constant, const PhysicalUnits& units) {
  return std::abs(gravitational_constant / units.gravitational_constant() - 1) < 0.01;
}

void apply_description(const Description& description, Loaded& loaded) {
  Snapshot& snapshot = loaded.snapshot;
  set_cosmology(description, loaded);
  snapshot.gravitational_constant = description.gravitational_constant.value_or(1);
  if (!description.has_units() && !description.gadget_defaults) return;

  const PhysicalUnits units{description.length ? *description.length : usual_length(loaded),
                            description.mass.value_or(gadget_units.mass),
                            description.velocity.value_or(gadget_units.velocity)};
  const bool usual = units == gadget_units && description.newton == gadget_newton_constant;
  snapshot.gravitational_constant = description.gravitational_constant.value_or(
      usual ? gadget_gravitational_constant : units.gravitational_constant(description.newton));
  if (!std::isnormal(snapshot.gravitational_constant))
    throw InputError("G is out of range in its units; correct them");
  // Runs with a G of their own often state units that mean nothing, and those are dropped.
  if (!description.nominal && agrees_with_units(snapshot.gravitational_constant, units))
    snapshot.units = units;
  if (description.hubble_unit && snapshot.cosmology && snapshot.units)
    move_to_true_hubble(*description.hubble_unit, *snapshot.cosmology, *snapshot.units);
}

PhysicalUnits units_to_state(const Snapshot& snapshot) {
  if (snapshot.units) return *snapshot.units;
  PhysicalUnits nominal = gadget_units;
  nominal.mass *= snapshot.gravitational_constant / gadget_gravitational_constant;
  return nominal;
}

}  // namespace polyglow
