#include "compute/model/units/display_units.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "compute/model/cosmology/box.hpp"

namespace polyglow {
namespace {

DisplayUnit nearest_unit(const std::optional<PhysicalUnits>& units, Dimension dimension) {
  if (!units) return {};
  const std::array<std::vector<const char*>, 4> rising{{{"cm", "m", "km", "au", "pc", "kpc", "Mpc"},
                                                        {"g", "kg", "Mearth", "Mjup", "Msun"},
                                                        {"s", "day", "yr", "Myr", "Gyr"},
                                                        {"cm/s", "m/s", "km/s"}}};
  const std::array sizes{units->length, units->mass, units->length / units->velocity, units->velocity};
  DisplayUnit chosen;
  for (const char* name : rising.at(static_cast<std::size_t>(dimension))) {
    const double factor = sizes.at(static_cast<std::size_t>(dimension)) / parse_unit(name, dimension).value();
    if (chosen.name.empty() || factor > 0.5) chosen = {name, factor};
  }
  return chosen;
}

std::string bracketed(const std::string& name) {
  return name.find('/') == std::string::npos ? name : "(" + name + ")";
}

}  // namespace

InputUnits units_of(const Snapshot& snapshot) {
  return {snapshot.units, snapshot.cosmology, box_of(snapshot, snapshot.gravitational_constant).expansion};
}

double time_after(const InputUnits& units, double time, double lead) {
  return units.expansion && lead != 0 ? time * std::exp(lead * time * units.expansion->rate(time))
                                      : time + lead;
}

DisplayUnit display_unit(const InputUnits& units, Dimension dimension) {
  if (units.cosmology && dimension == Dimension::time) return {};
  DisplayUnit unit = nearest_unit(units.physical, dimension);
  if (!units.cosmology || !units.physical) return unit;
  const Conventions& conventions = units.cosmology->conventions;
  Scaling unnamed = dimension == Dimension::length ? conventions.length
                    : dimension == Dimension::mass ? conventions.mass
                                                   : conventions.velocity;
  if (dimension == Dimension::length && unnamed.a == 1) {
    unit.name.insert(0, "c");
    unnamed.a = 0;
  }
  if (dimension != Dimension::velocity && unnamed.h == -1) {
    unit.name += "/h";
    unnamed.h = 0;
  }
  unit.factor *= units.cosmology->factor(unnamed);
  return unit;
}

DisplayUnit display_unit(const InputUnits& units, Colouring colouring) {
  if (colouring == Colouring::field) return {};
  if (colouring == Colouring::speed) return display_unit(units, Dimension::velocity);
  DisplayUnit mass = display_unit(units, Dimension::mass);
  if (!units.physical || colouring == Colouring::mass) return mass;
  const DisplayUnit length = display_unit(units, Dimension::length);
  const bool volume = colouring == Colouring::density;
  return {bracketed(mass.name) + "/" + bracketed(length.name) + (volume ? "³" : "²"),
          mass.factor / std::pow(length.factor, volume ? 3 : 2)};
}

std::string epoch_text(const Cosmology& cosmology, double scale_factor) {
  // Adding 0 turns the -0 that rounding can give into 0.
  const double redshift = std::round(100 / scale_factor - 100) / 100 + 0.0;
  if (const auto expansion = expansion_in_seconds(cosmology); expansion && expansion->reaches(scale_factor)) {
    const double millions = expansion->age(scale_factor) / (1e6 * julian_year);
    return millions < 999.5 ? fmt::format("z = {:.2f}, age {:.3g} Myr", redshift, millions)
                            : fmt::format("z = {:.2f}, age {:.2f} Gyr", redshift, millions / 1000);
  }
  return fmt::format("z = {:.2f}, a = {:#.3g}", redshift, scale_factor);
}

}  // namespace polyglow
