#include "compute/model/display_units.hpp"

#include <cmath>
#include <vector>

namespace polyglow {

DisplayUnit display_unit(const std::optional<PhysicalUnits>& units, Dimension dimension) {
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

DisplayUnit display_unit(const std::optional<PhysicalUnits>& units, Colouring colouring) {
  if (colouring == Colouring::speed) return display_unit(units, Dimension::velocity);
  DisplayUnit mass = display_unit(units, Dimension::mass);
  if (!units || colouring == Colouring::mass) return mass;
  const DisplayUnit length = display_unit(units, Dimension::length);
  const bool volume = colouring == Colouring::density;
  return {mass.name + "/" + length.name + (volume ? "³" : "²"),
          mass.factor / std::pow(length.factor, volume ? 3 : 2)};
}

}  // namespace polyglow
